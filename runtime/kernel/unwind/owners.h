/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The thread to which a profile's weight belongs. owners.c has the model. */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/sched.h>

/* The stack table keeps an owner only as far as the NUL of its last name. */
struct owner {
	s32 process, thread; /* both are 0 if only the process's name is known */
	char process_name[TASK_COMM_LEN];
	char thread_name[72];
};

/* Raises an error unless the id is an owner's. For that and for 0 it gives one with no names. */
const struct owner *spile_require_owner(struct spile_context *c, int64_t id);
