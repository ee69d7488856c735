/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decides which processes a user-space probe is for. */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/sched.h>

/* Each provider that asks below starts the watch as it arms, and stops it even if that failed. */
int spile_watch_start(void);
void spile_watch_stop(void);

/* `task` may be NULL if it is not known, and then only the program is looked at. */
bool spile_watch_covers(const struct spile_watch *watch, const struct task_struct *task,
			const struct mm_struct *memory);
