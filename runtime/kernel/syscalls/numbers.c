// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/syscalls/numbers.h"

const u16 spile_calls_by_number[ARCH_SYSCALL_NUMBERS] = {
#define NUMBER(name, number) [number] = SPILE_SYS_##name,
#include "arch_syscall_numbers.def"
#undef NUMBER
};

/* Each is one more than the number, which leaves 0 for a call that has none. */
static const u16 numbers_by_call[SPILE_SYSCALL_COUNT] = {
#define NUMBER(name, number) [SPILE_SYS_##name] = (number) + 1,
#include "arch_syscall_numbers.def"
#undef NUMBER
};

s64 spile_number_of_call(enum spile_syscall call)
{
	return numbers_by_call[call] ? numbers_by_call[call] - 1 : ARCH_SYSCALL_NUMBERS + call;
}

enum spile_syscall spile_call_numbered(s64 number)
{
	const u64 call = (u64)number - ARCH_SYSCALL_NUMBERS;

	if ((u64)number < ARCH_SYSCALL_NUMBERS)
		return spile_calls_by_number[number];
	return call < SPILE_SYSCALL_COUNT && !numbers_by_call[call] ? call : SPILE_SYS_NONE;
}
