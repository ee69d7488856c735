/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How x86 programs make system calls. */
#pragma once

#include "runtime/common/syscall_table.h"

#include <linux/ptrace.h>
#include <linux/sched.h>

enum {
	I386_NR_SOCKETCALL = 102,
	I386_NR_IPC = 117,
	I386_NR_FIRST_TIME64 = 403
};

/* Decided per call: a 64-bit program can make 32-bit calls too. */
static inline bool syscall_is_i386(void)
{
	return current_thread_info()->status & TS_COMPAT;
}

/* The index into spile_i386_syscalls, which is out of range for an unknown call. */
static inline u32 syscall_i386_index(const struct pt_regs *regs, u32 number)
{
	const u32 subcall = number == I386_NR_IPC ? (u16)regs->bx : (u32)regs->bx;

	if (number != I386_NR_SOCKETCALL && number != I386_NR_IPC)
		return number < SPILE_SYSCALL_NUMBERS ? number : SPILE_I386_NUMBERS;
	if (subcall >= SPILE_I386_SUBCALLS)
		return SPILE_I386_NUMBERS;
	return subcall +
	       (number == I386_NR_IPC ? SPILE_I386_FIRST_IPC : SPILE_I386_FIRST_SOCKETCALL);
}

static inline u32 syscall_number(const struct pt_regs *regs)
{
	return (u32)regs->orig_ax;
}

static inline u64 *syscall_register_slot(const struct pt_regs *regs, u32 index)
{
	static const u8 offsets[2][SPILE_SYSCALL_ARGUMENTS] = {
		{ offsetof(struct pt_regs, di), offsetof(struct pt_regs, si),
		  offsetof(struct pt_regs, dx), offsetof(struct pt_regs, r10),
		  offsetof(struct pt_regs, r8), offsetof(struct pt_regs, r9) },
		{ offsetof(struct pt_regs, bx), offsetof(struct pt_regs, cx),
		  offsetof(struct pt_regs, dx), offsetof(struct pt_regs, si),
		  offsetof(struct pt_regs, di), offsetof(struct pt_regs, bp) },
	};

	return (u64 *)((const char *)regs + offsets[syscall_is_i386()][index]);
}

static inline u64 syscall_register(const struct pt_regs *regs, u32 index)
{
	const u64 value = *syscall_register_slot(regs, index);

	return syscall_is_i386() ? (u32)value : value;
}

/* For a 32-bit caller, only an error is negative: an address may have its top bit set. */
static inline s64 syscall_result(const struct pt_regs *regs)
{
	if (!syscall_is_i386())
		return (s64)regs->ax;
	return (u32)regs->ax >= (u32)-MAX_ERRNO ? (s64)(s32)regs->ax : (s64)(u32)regs->ax;
}
