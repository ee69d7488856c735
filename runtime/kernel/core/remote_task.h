/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A sleepable handler that runs on behalf of another thread, and can read that one's memory. */
#pragma once

#include <linux/mm_types.h>
#include <linux/sched.h>

/* All NULL between visits. They happen one at a time. */
extern struct remote_task {
	struct task_struct *task;
	struct mm_struct *memory; /* NULL if it has none */
	bool is_locked_out; /* the process kept its memory locked for too long */
} spile_remote;

/* It may sleep. */
bool spile_read_remote(void *to, u64 address, u32 size);

enum {
	REMOTE_WALK_TRIES = 3
};

/* A thread has kept still between two calls if they give the same, other than 0. */
static inline u64 context_switch_stamp(const struct task_struct *task)
{
	return READ_ONCE(task->on_cpu) ? 0 : 1 + READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}
