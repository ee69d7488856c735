/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The gate, which the start trigger opens and the stop trigger shuts. gate.c has the model. */
#pragma once

#include "runtime/common/control.h"
#include "runtime/kernel/script.h"

#include <linux/poll.h>

struct trigger {
	struct spile_set_trigger given;
	char *text; /* the kernel's copy of `given.text` */
	atomic_t presses; /* of its key, since the begin probes */
};

/* By side. Only `presses` changes while the probes are armed. */
extern struct trigger spile_triggers[SPILE_TRIGGER_SIDES];

/* Whether the start waits for an event, so that calls may be under way when it comes. */
bool spile_gate_starts_late(void);

/* The side whose trigger is awaited, or SPILE_TRIGGER_SIDES if neither is. */
enum spile_trigger_side spile_gate_turn(void);
/* Opens or shuts the gate if that side's trigger is awaited. Safe in any context. */
void spile_gate_fire(enum spile_trigger_side side);

/* session.c calls the next four in this order, and spile_gate_disarm() at any point. */

/* Replaces one side's trigger. Returns 0 or a negative errno. */
int spile_gate_set(const struct spile_set_trigger *request);
/* Begins to await the start, after the begin probes, and fires it if it waits for nothing. */
void spile_gate_begin(void);
/* Waits for the gate's own work and frees the triggers. Nothing may fire the gate any more. */
void spile_gate_disarm(void);
/* Runs the trigger.stop probes that were put off, or that a start in progress kept from running. */
void spile_gate_finish_stop(void);

/* The control file's poll method. The file is readable once the start has fired. */
__poll_t spile_gate_poll(struct file *file, poll_table *table);
