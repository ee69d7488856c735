/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps a perf event for each of a group's probes in each thread that the probe is for: in those
 * that exist, and in those that start or execute a program later.
 */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/perf_event.h>

struct thread_event_kind {
	/* Whether the probe is for the thread. It may not sleep. */
	bool (*is_for)(const struct spile_probe *probe, const struct task_struct *task,
		       const struct mm_struct *memory);
	/* `memory` is NULL in a trial of whether the machine can have the event at all. */
	void (*set_attributes)(const struct spile_probe *probe, const struct mm_struct *memory,
			       struct perf_event_attr *attributes);
	perf_overflow_handler_t on_event; /* or NULL. The event's context is its probe. */
};

struct thread_events;

/* Returns 0 or a negative errno. Stop the result even if this fails, and even if it is NULL. */
int spile_thread_events_start(const struct spile_probe_group *group,
			      const struct thread_event_kind *kind, struct thread_events **result);
void spile_thread_events_stop(struct thread_events *events);

/*
 * The current thread's event for the probe with that index in the group, or NULL. Interrupts must
 * be off. `is_coming` tells that the thread gets its events on its way to user space.
 */
struct perf_event *spile_thread_event(struct thread_events *events, u32 index, bool *is_coming);
