/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An ftrace hook on all functions: its last parameter, and the functions that it leaves out. */
#pragma once

#include "kernel_features.h"

#include <linux/ftrace.h>

#ifdef SPILE_HAS_ftrace_hook_type
typedef struct ftrace_regs compat_hook_registers;
#define compat_registers_of_hook(saved) ftrace_get_regs(saved)
#else
typedef struct pt_regs compat_hook_registers;
#define compat_registers_of_hook(saved) (saved)
#endif

/* Where a module cannot free a hook's list of functions, the hook leaves none out. */
#ifdef SPILE_EXPORTS_ftrace_free_filter
#define compat_leave_out(ops, pattern) ftrace_set_notrace(ops, pattern, strlen(pattern), 0)
#define compat_free_left_out(ops) ftrace_free_filter(ops)
#else
#define compat_leave_out(ops, pattern) ((void)(ops))
#define compat_free_left_out(ops) ((void)(ops))
#endif
