/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <linux/sched.h>

/* What pthread_self() gives, with glibc and with musl. */
static inline u64 thread_pointer_of(const struct task_struct *task)
{
	return task->thread.fsbase;
}
