/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where each process has its code, kept so that a handler can look without any lock. */
#pragma once

#include "runtime/kernel/unwind/walk.h"

#include <linux/mm_types.h>
#include <linux/sched.h>

/* Never changed, so that a child can share its parent's. */
struct layout {
	u32 users;
	u32 count;
	struct mapping mappings[];
};

/* The memory is the task's. Needs the RCU lock. Never NULL. */
const struct layout *spile_layout_of(const struct task_struct *task,
				     const struct mm_struct *memory);

/* None of these sleeps. With no image, the range is only cleared. */
void spile_process_map(const struct task_struct *task, const struct mm_struct *memory,
		       struct mapping mapping);
void spile_process_fork(const struct task_struct *parent, const struct task_struct *child);
void spile_process_exit(const struct task_struct *task);

/* Whether all of its mappings have been entered, and not just those made since the start. */
bool spile_process_is_whole(const struct task_struct *task);
void spile_process_mark_whole(const struct task_struct *task);

void spile_processes_destroy(void);
