/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The numbers of the system calls in the processor's native ABI. */
#pragma once

#include "arch_syscall.h"

/* The enum spile_syscall for each number, or SPILE_SYS_NONE for one that Spile does not know. */
extern const u16 spile_calls_by_number[ARCH_SYSCALL_NUMBERS];
/* One more than the number of each call, which leaves 0 for a call that has none. */
extern const u16 spile_numbers_by_call[SPILE_SYSCALL_COUNT];

/*
 * The number that scripts see for a call. It is the native one, and a call that the native ABI
 * lacks gets one above all of those.
 */
static inline s64 spile_number_of_call(enum spile_syscall call)
{
	return likely(spile_numbers_by_call[call]) ? spile_numbers_by_call[call] - 1 :
						     ARCH_SYSCALL_NUMBERS + call;
}

/* The inverse of spile_number_of_call(). Returns SPILE_SYS_NONE if no call has the number. */
static inline enum spile_syscall spile_call_numbered(s64 number)
{
	const u64 call = (u64)number - ARCH_SYSCALL_NUMBERS;

	if (likely((u64)number < ARCH_SYSCALL_NUMBERS))
		return spile_calls_by_number[number];
	return call < SPILE_SYSCALL_COUNT && !spile_numbers_by_call[call] ? call : SPILE_SYS_NONE;
}
