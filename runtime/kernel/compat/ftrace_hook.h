/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The last parameter of an ftrace hook that asks for the registers. */
#pragma once

#include "kernel_features.h"

#include <linux/ftrace.h>

#ifdef SPILE_HAS_ftrace_regs
typedef struct ftrace_regs compat_hook_registers;
#define compat_registers_of_hook(saved) ftrace_get_regs(saved)
#else
typedef struct pt_regs compat_hook_registers;
#define compat_registers_of_hook(saved) (saved)
#endif
