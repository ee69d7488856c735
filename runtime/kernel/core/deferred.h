/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Work that a probe leaves to its task, which does it on its way back to user space, where it may
 * sleep. Queued work cannot be cancelled, so it keeps the module loaded, and must expect to run
 * after the run has ended.
 */
#pragma once

#include <linux/types.h>

struct deferred {
	struct callback_head work;
	void (*run)(struct deferred *deferred); /* may free it */
};

/* These are safe in atomic context. They are false for a task that will not go back. */
bool spile_defer(struct deferred *deferred);
/* Needs no memory of the caller's, but is false too while many such calls are waiting. */
bool spile_defer_call(void (*function)(u64 argument), u64 argument);

/* From the module's exit. */
void spile_deferred_unload(void);
