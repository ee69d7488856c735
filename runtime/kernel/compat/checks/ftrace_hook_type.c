// SPDX-License-Identifier: GPL-2.0-or-later
/* Kernel commit d19ad0775dcd gave an ftrace hook a struct ftrace_regs in place of a pt_regs. */
#include <linux/ftrace.h>

struct pt_regs *(*const function)(struct ftrace_regs *) = ftrace_get_regs;
