/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Work that a probe leaves to its task, as task_work. The task does it on its way back to user
 * space, where it may sleep. Queued work cannot be cancelled, so it keeps the module loaded, and
 * must expect to run after the run has ended.
 */
#pragma once

#include <linux/types.h>

struct task_struct;

struct deferred {
	struct callback_head work;
	void (*run)(struct deferred *deferred); /* may free `deferred` */
};

/* Safe in atomic context. Returns false if the current task will not return to user space. */
bool spile_defer(struct deferred *deferred);
/* Like spile_defer(). The task may also be a child that is being forked, and has yet to run. */
bool spile_defer_to(struct task_struct *task, struct deferred *deferred);
/* Like spile_defer(), with a slot from a small pool. It also returns false if none is free. */
bool spile_defer_call(void (*function)(u64 argument), u64 argument);

/* Called from the module's exit. Waits until no task is still in the module's code. */
void spile_deferred_unload(void);
