/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How x86-64 programs make system calls. ../README.md has the contracts. The compat ABI is i386's,
 * and syscalls_i386.c maps its calls to the native ones.
 */
#pragma once

#include "runtime/common/syscall_table.h"

/* Embedded C takes syscall_get_nr() and its kin for granted. */
#include <asm/syscall.h>
#include <linux/ptrace.h>
#include <linux/sched.h>

struct spile_context;

enum {
	ARCH_SYSCALL_NUMBERS = 512,
	ARCH_COMPAT_ALIGNMENT = 4,
};

enum {
	I386_NR_SOCKETCALL = 102,
	I386_NR_IPC = 117,
	I386_NR_FIRST_TIME64 = 403,

	/* socketcall() and ipc() stand for other calls, whose entries follow those of the real
	 * ones. */
	I386_SUBCALLS = 32,
	I386_FIRST_SOCKETCALL = ARCH_SYSCALL_NUMBERS,
	I386_FIRST_IPC = I386_FIRST_SOCKETCALL + I386_SUBCALLS,
	I386_ENTRIES = I386_FIRST_IPC + I386_SUBCALLS,
};

/* Where an i386 program puts an argument. */
enum i386_place {
	I386_NOWHERE, /* the i386 form of the call lacks it */
	I386_REGISTER,
	I386_PAIR, /* the low half, with the high half in the next register */
	I386_PAGES, /* an offset, counted in pages */
	I386_ID16, /* a 16-bit user or group id */
	I386_WORD, /* in an array that the register points to */
};

struct i386_argument {
	u8 place : 4; /* enum i386_place */
	u8 reg : 4; /* counted among the argument registers */
	u8 word; /* the index in the array, for I386_WORD */
};

struct i386_syscall {
	u16 call; /* enum spile_syscall */
	struct i386_argument arguments[SPILE_SYSCALL_ARGUMENTS];
};

extern const struct i386_syscall spile_i386_syscalls[I386_ENTRIES];

/* Returns the call's index in spile_i386_syscalls, or I386_ENTRIES if it can have none. */
static inline u32 i386_entry_of(const struct pt_regs *regs, u32 number)
{
	const u32 subcall = number == I386_NR_IPC ? (u16)regs->bx : (u32)regs->bx;

	if (number != I386_NR_SOCKETCALL && number != I386_NR_IPC)
		return number < ARCH_SYSCALL_NUMBERS ? number : I386_ENTRIES;
	if (subcall >= I386_SUBCALLS)
		return I386_ENTRIES;
	return subcall + (number == I386_NR_IPC ? I386_FIRST_IPC : I386_FIRST_SOCKETCALL);
}

/* This is decided for each call, since a 64-bit program can make i386 calls too, by int $0x80. */
static inline bool arch_syscall_is_compat(void)
{
	return current_thread_info()->status & TS_COMPAT;
}

static inline bool arch_program_is_32_bit(void)
{
	return arch_syscall_is_compat() || test_thread_flag(TIF_ADDR32);
}

static inline u32 arch_syscall_number(const struct pt_regs *regs)
{
	return (u32)regs->orig_ax;
}

/* An interrupt or an exception leaves -1 in orig_ax. */
static inline bool arch_entered_by_syscall(const struct pt_regs *regs)
{
	return (s32)regs->orig_ax >= 0;
}

static inline enum spile_syscall arch_compat_syscall(const struct pt_regs *regs, u32 number)
{
	const u32 entry = i386_entry_of(regs, number);

	return entry < I386_ENTRIES ? spile_i386_syscalls[entry].call : SPILE_SYS_NONE;
}

static inline bool arch_compat_time_is_32_bit(u32 number)
{
	return number < I386_NR_FIRST_TIME64;
}

u64 spile_arch_compat_argument(struct spile_context *c, u32 index, bool is_signed);

static inline u64 *arch_syscall_register_slot(const struct pt_regs *regs, u32 index)
{
	static const u8 offsets[2][SPILE_SYSCALL_ARGUMENTS] = {
		{ offsetof(struct pt_regs, di), offsetof(struct pt_regs, si),
		  offsetof(struct pt_regs, dx), offsetof(struct pt_regs, r10),
		  offsetof(struct pt_regs, r8), offsetof(struct pt_regs, r9) },
		{ offsetof(struct pt_regs, bx), offsetof(struct pt_regs, cx),
		  offsetof(struct pt_regs, dx), offsetof(struct pt_regs, si),
		  offsetof(struct pt_regs, di), offsetof(struct pt_regs, bp) },
	};

	return (u64 *)((const char *)regs + offsets[arch_syscall_is_compat()][index]);
}

static inline u64 arch_syscall_register(const struct pt_regs *regs, u32 index)
{
	const u64 value = *arch_syscall_register_slot(regs, index);

	return arch_syscall_is_compat() ? (u32)value : value;
}

/* syscalls.def lists each call's arguments in the order of x86-64's registers. */
static inline u64 arch_native_argument(const struct pt_regs *regs, u32 index)
{
	return arch_syscall_register(regs, index);
}

static inline s64 arch_syscall_result(const struct pt_regs *regs)
{
	if (!arch_syscall_is_compat())
		return (s64)regs->ax;
	return (u32)regs->ax >= (u32)-MAX_ERRNO ? (s64)(s32)regs->ax : (s64)(u32)regs->ax;
}
