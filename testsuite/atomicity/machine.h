/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A machine in user space, on which a script's generated C runs. Each CPU is a thread. driver.c
 * makes the hits, and platform.c stands in for the kernel and for the runtime's core.
 */
#pragma once

#include "runtime/kernel/script.h"

enum {
	CPUS = 4,
	EVENT_WORDS = 4,
	RING_SIZE = 8 << 20, /* enough for a whole run, since the rings are read only at its end */
	MOST_OVERFLOWS = 4, /* in one hit */
};

/* The machine's providers only tell the driver when their probes fire. */
struct spile_provider {
	enum {
		FIRES_AT_BEGIN,
		FIRES_AT_END,
		FIRES_BY_TIMER,
		FIRES_BY_EVENT
	} fires;
};

/* One hit: its event, and what became of it. */
struct hit {
	const struct spile_probe *probe;
	uint32_t cpu, tid;
	int64_t words[EVENT_WORDS];
	bool can_pause;

	uint64_t began; /* how many tickets had been taken when it began */
	uint64_t ticket; /* its place in the serial order, from 1 */
	uint32_t pending; /* of enum spile_pending, as its handler returned */
	uint32_t late_stripes; /* that it locked for keys which were not foreseen */
	const char *overflows[MOST_OVERFLOWS]; /* the names of the arrays that it found full */
	uint32_t overflow_count;
};

/* The innermost hit on this thread. */
extern __thread struct hit *running_hit;

/* platform.c --------------------------------------------------------------------------------- */

/* Gives the script its contexts, its rings and its storage. */
void create_machine(void);
/* Brings the next CPU online, which may be while the others run hits. */
void add_cpu(uint32_t number);
/* The context of that CPU. Number CPUS is the sleepable handlers'. */
struct spile_context *context_of(uint32_t cpu);
/* Ends a hit whose record is closed: releases its locks, and leaves nothing pending. */
void finish_hit(struct spile_context *c);

/* driver.c ----------------------------------------------------------------------------------- */

/* Each thread has its own sequence, which the seed decides. */
uint32_t random_below(uint32_t limit);
/* Lets the other threads run. */
void nap(void);
/* Runs a hit on this thread's CPU, as an interrupt would during a pause. */
void run_interrupt(void);
/* Notes the running hit's place in the serial order. It must still hold all of its locks. */
void take_ticket(void);
