/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Work on a task's way out of the kernel. */
#pragma once

#include "kernel_features.h"

#include <linux/sched.h>
#include <linux/task_work.h>

/*
 * The task is the current one, or a new one that has not been woken yet.
 *
 * Debian exports task_work_add(), and the kernel's own tree does not. Such a task can do without
 * it: its list is closed only once it is exiting, and it needs no interrupt to see the flag.
 */
static inline bool compat_work_before_user_space(struct task_struct *task,
						 struct callback_head *work)
{
	if (task->flags & (PF_EXITING | PF_KTHREAD))
		return false;
#ifdef SPILE_EXPORTS_task_work_add
	return !task_work_add(task, work, TWA_RESUME);
#else
	do
		work->next = READ_ONCE(task->task_works);
	while (cmpxchg(&task->task_works, work->next, work) != work->next);
	set_tsk_thread_flag(task, TIF_NOTIFY_RESUME);
	return true;
#endif
}
