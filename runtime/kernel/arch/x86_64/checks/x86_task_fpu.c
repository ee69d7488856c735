// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Kernel commit cb7ca40a3882 moved struct fpu out of struct thread_struct, to just after the task.
 */
#include <linux/sched.h>

const size_t size = sizeof(x86_task_fpu(current)->fpstate);
