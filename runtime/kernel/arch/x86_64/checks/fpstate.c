// SPDX-License-Identifier: GPL-2.0-or-later
/* Kernel commit 87d0e5be0fac put a task's saved registers behind a pointer. */
#include <linux/sched.h>

const size_t offset = offsetof(struct fpu, fpstate);
