/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Decides which processes a probe in user space is for: by program, by process id, or by -c and -x.
 */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/sched.h>

/* A provider calls the first as it arms, and the second as it disarms, even if the first failed. */
int spile_watch_start(void);
void spile_watch_stop(void);

/*
 * Whether the probe is for this task and address space. `task` may be NULL if it is not known, and
 * then only the program is compared.
 */
bool spile_watch_covers(const struct spile_watch *watch, const struct task_struct *task,
			const struct mm_struct *memory);
/* The same, where only the address space is at hand. */
bool spile_watch_covers_memory(const struct spile_watch *watch, const struct mm_struct *memory);
