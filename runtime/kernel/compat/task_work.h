/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Work on the current task's way out of the kernel. */
#pragma once

#include "kernel_features.h"

#include <linux/sched.h>
#include <linux/task_work.h>

/*
 * Debian exports task_work_add(), and the kernel's own tree does not. A task can do without it for
 * itself: its list is closed only once it is exiting, and it needs no interrupt to see the flag.
 */
static inline bool compat_work_before_user_space(struct callback_head *work)
{
	if (current->flags & (PF_EXITING | PF_KTHREAD))
		return false;
#ifdef SPILE_EXPORTS_task_work_add
	return !task_work_add(current, work, TWA_RESUME);
#else
	do
		work->next = READ_ONCE(current->task_works);
	while (cmpxchg(&current->task_works, work->next, work) != work->next);
	set_thread_flag(TIF_NOTIFY_RESUME);
	return true;
#endif
}
