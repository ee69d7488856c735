/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hooking many functions' entries at once, which came with kernel commit 4f554e955614. */
#pragma once

#include "kernel_features.h"

#include <linux/ftrace.h>

#if defined(SPILE_EXPORTS_ftrace_set_filter_ips) && defined(CONFIG_KPROBES_ON_FTRACE)

#include <linux/trace_recursion.h>

/* Without rethook, a return probe relies on the kernel's knowing that a kprobe is running. */
static inline bool compat_can_batch_entries(bool on_return)
{
	return !on_return || IS_ENABLED(CONFIG_KRETPROBE_ON_RETHOOK);
}

static inline int compat_hook_entries(struct ftrace_ops *user, ftrace_func_t function,
				      unsigned long *addresses, u32 count)
{
	int result;

	user->func = function;
	user->flags = FTRACE_OPS_FL_SAVE_REGS | FTRACE_OPS_FL_PERMANENT;
	result = ftrace_set_filter_ips(user, addresses, count, 0, 0) ?:
								       register_ftrace_function(user);
	if (result)
		ftrace_free_filter(user);
	return result;
}

/* ftrace never calls such a hook without the registers. Saying so spares each hit two tests. */
static __always_inline struct pt_regs *compat_saved_registers(struct ftrace_regs *saved)
{
	struct pt_regs *regs = ftrace_get_regs(saved);

	if (!regs)
		__builtin_unreachable();
	return regs;
}

static inline void compat_unhook_entries(struct ftrace_ops *user)
{
	unregister_ftrace_function(user);
	ftrace_free_filter(user);
}

#else

/* No hook is ever called, but entry_batch.c must compile. */
struct ftrace_regs;
#undef ftrace_test_recursion_trylock
#define compat_saved_registers(saved) NULL
#define ftrace_test_recursion_trylock(address, caller) (-1)
#define ftrace_test_recursion_unlock(bit) ((void)(bit))

static inline bool compat_can_batch_entries(bool on_return)
{
	return false;
}

static inline int compat_hook_entries(struct ftrace_ops *user, void *function,
				      unsigned long *addresses, u32 count)
{
	return -EOPNOTSUPP;
}

static inline void compat_unhook_entries(struct ftrace_ops *user)
{
}

#endif
