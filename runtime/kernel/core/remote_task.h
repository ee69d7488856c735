/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * begin.thread and end.thread run their handlers once for each thread of the machine. While one
 * runs, that thread is the remote task, and the handler can read its memory.
 */
#pragma once

#include <linux/mm_types.h>
#include <linux/sched.h>

/* There is one remote task at a time. The fields are zero while there is none. */
extern struct remote_task {
	struct task_struct *task;
	struct mm_struct *memory; /* NULL for a kernel thread */
	bool is_locked_out; /* the process kept its memory locked for too long */
} spile_remote;

/* Copies from the remote task's memory, and may sleep. Returns false unless it read it all. */
bool spile_read_remote(void *to, u64 address, u32 size);

enum {
	/* How often a walk of the remote stack is tried, if the thread runs meanwhile. */
	REMOTE_WALK_TRIES = 3
};

/* If two calls give the same stamp, and it is not 0, the thread did not run between them. */
static inline u64 context_switch_stamp(const struct task_struct *task)
{
	return READ_ONCE(task->on_cpu) ? 0 : 1 + READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}
