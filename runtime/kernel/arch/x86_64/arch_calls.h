/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What programs' calling conventions say of a thread's registers. */
#pragma once

#include <linux/hash.h>
#include <linux/ptrace.h>
#include <linux/sched.h>

/* Of those that the System V ABI has a function restore before it returns or makes a tail call. */
static inline u64 hash_of_preserved_registers(const struct pt_regs *regs)
{
	const u64 preserved[] = { regs->bx, regs->bp, regs->r12, regs->r13, regs->r14, regs->r15 };
	u64 hash = 0;

	for (u32 i = 0; i < ARRAY_SIZE(preserved); i++)
		hash = rol64(hash ^ preserved[i], 29) * GOLDEN_RATIO_64;
	return hash;
}

/* The current goroutine, in what Go compiles from 1.17 on. */
static inline u64 goroutine_in_register(const struct pt_regs *regs)
{
	return regs->r14;
}

/* The address at which Go keeps the current goroutine for its assembly, and for all before 1.17. */
static inline u64 goroutine_in_thread(void)
{
	return current->thread.fsbase - sizeof(u64);
}
