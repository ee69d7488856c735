/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The System V calling convention for x86-64. ../README.md has the contracts.
 *
 * A call pushes its return address, so at a function's first instruction and at each of its ret
 * instructions the stack pointer is the address of the return address. That is the call's frame.
 */
#pragma once

#include "arch_registers.h"
#include "runtime/common/arch/x86_64/conditions.h"

#include <linux/hash.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

enum {
	ARCH_REGISTER_ARGUMENTS = 6
};

static __always_inline u64 arch_pc(const struct pt_regs *regs)
{
	return regs->ip;
}

static __always_inline void arch_set_pc(struct pt_regs *regs, u64 address)
{
	regs->ip = address;
}

static __always_inline u64 arch_sp(const struct pt_regs *regs)
{
	return regs->sp;
}

static __always_inline void arch_set_sp(struct pt_regs *regs, u64 address)
{
	regs->sp = address;
}

static inline bool arch_condition_holds(const struct pt_regs *regs, u64 condition)
{
	const bool overflow = regs->flags & X86_EFLAGS_OF, carry = regs->flags & X86_EFLAGS_CF,
		   zero = regs->flags & X86_EFLAGS_ZF, sign = regs->flags & X86_EFLAGS_SF,
		   parity = regs->flags & X86_EFLAGS_PF;
	/* These are jo, jb, je, jbe, js, jp, jl and jle. */
	const bool tests[] = { overflow,
			       carry,
			       zero,
			       carry || zero,
			       sign,
			       parity,
			       sign != overflow,
			       zero || sign != overflow };

	return condition == X86_64_ALWAYS ||
	       tests[(condition & X86_64_CONDITION_MASK) / 2] != (condition & 1);
}

static inline bool arch_runs_native_code(struct pt_regs *regs)
{
	return user_64bit_mode(regs);
}

bool spile_arch_find_register(struct pt_regs *regs, const char *name, bool is_signed, u64 *value);

static inline u64 *arch_argument_register(struct pt_regs *regs, u32 index)
{
	static const u8 numbers[ARCH_REGISTER_ARGUMENTS] = { X86_64_ARGUMENT_REGISTERS };

	return spile_register_in(regs, numbers[index]);
}

static inline u64 arch_stack_argument(const struct pt_regs *regs, u64 index)
{
	return regs->sp + (index + 1) * sizeof(u64);
}

static inline u64 arch_function_result(const struct pt_regs *regs)
{
	return regs->ax;
}

static __always_inline u64 arch_kernel_return_address(const struct pt_regs *regs)
{
	return *(const u64 *)regs->sp;
}

static inline u64 arch_call_frame(const struct pt_regs *regs)
{
	return regs->sp;
}

static inline u64 arch_returned_frame(const struct pt_regs *regs)
{
	return regs->sp - sizeof(u64);
}

static inline u64 arch_sp_after_return(u64 frame)
{
	return frame + sizeof(u64);
}

/* Just after a return, the address is still there, below the stack pointer. */
static inline bool arch_user_return_address(const struct pt_regs *regs, u64 frame, u64 *address)
{
	return !copy_from_user_nofault(address, (const void __user *)frame, sizeof(*address));
}

static inline u64 arch_hash_callee_saved(const struct pt_regs *regs)
{
	const u64 saved[] = { regs->bx, regs->bp, regs->r12, regs->r13, regs->r14, regs->r15 };
	u64 hash = 0;

	for (u32 i = 0; i < ARRAY_SIZE(saved); i++)
		hash = rol64(hash ^ saved[i], 29) * GOLDEN_RATIO_64;
	return hash;
}

/* Code that Go compiles keeps it in r14, from Go 1.17 on. */
static inline u64 arch_goroutine(const struct pt_regs *regs)
{
	return regs->r14;
}

/* Go's assembly, and all code before Go 1.17, keeps it just below the thread pointer. */
static inline u64 arch_goroutine_slot(void)
{
	return current->thread.fsbase - sizeof(u64);
}
