/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The start and the stop. Between them, and only then, the script's event probes run. */
#pragma once

#include "runtime/common/control.h"
#include "runtime/kernel/script.h"

#include <linux/poll.h>

extern bool spile_probes_enabled;

/* One that is itself a trigger runs while the start is awaited too. */
bool spile_gate_is_waiting(void);

static __always_inline bool spile_probe_is_live(const struct spile_probe *probe)
{
	return likely(READ_ONCE(spile_probes_enabled)) ||
	       (probe->is_trigger && spile_gate_is_waiting());
}

/* Whether a call can have begun, with the probes armed, long before the start. */
bool spile_gate_starts_late(void);

/* From any context. It does nothing unless it is that side's turn. */
void spile_gate_fire(enum spile_trigger_side side);
/* Whose turn it is, or SPILE_TRIGGER_SIDES. */
enum spile_trigger_side spile_gate_turn(void);

/* In this order. The last may come at any point. */
int spile_gate_set(const struct spile_set_trigger *request);
int spile_gate_arm(void);
void spile_gate_begin(void);
void spile_gate_disarm(void);
/* After that, runs the trigger.stop probes that had to wait. */
void spile_gate_finish_stop(void);

/* Readable once the start has fired. */
__poll_t spile_gate_poll(struct file *file, poll_table *table);

struct trigger {
	struct spile_set_trigger given;
	char *text;
	atomic_t presses;
};

/* triggers.c watches for those that are events in the kernel. */
int spile_triggers_watch(struct trigger *triggers);
void spile_triggers_unwatch(void);
