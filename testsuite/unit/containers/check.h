/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Cases, checks and threads. Each case runs in a process of its own, and so starts afresh. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Defines a case. test_containers.py finds the cases by this word. */
#define CASE(name)                                                  \
	static void name(void);                                     \
	static __attribute__((constructor)) void offer_##name(void) \
	{                                                           \
		offer_case(#name, name);                            \
	}                                                           \
	static void name(void)

void offer_case(const char *name, void (*run)(void));

/* On a difference, these print the label and both values, and end the process. */
void check(const char *label, int64_t got, int64_t wanted);
void check_text(const char *label, const char *got, const char *wanted);
/* Says what the thread's next checks are about, for the message of one that fails. */
void describe(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Each thread has its own sequence, which is the same in every run. */
uint32_t random_below(uint32_t limit);

/* Runs `body` in `count` threads at once, numbered from 0, and waits for them all. */
void run_threads(uint32_t count, void (*body)(uint32_t number));
/* In such a thread, lets the others run. Elsewhere it does nothing. */
void nap(void);

/* These order nothing, so that they cannot hide a missing ordering from ThreadSanitizer. */
void count_one(uint32_t *counter);
uint32_t count_of(const uint32_t *counter);

/* Runs `handler` once, just before this thread's next atomic write, as an NMI might. */
void interrupt_next_write(void (*handler)(void));
