// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/syscalls/numbers.h"

const u16 spile_calls_by_number[ARCH_SYSCALL_NUMBERS] = {
#define NUMBER(name, number) [number] = SPILE_SYS_##name,
#include "arch_syscall_numbers.def"
#undef NUMBER
};

const u16 spile_numbers_by_call[SPILE_SYSCALL_COUNT] = {
#define NUMBER(name, number) [SPILE_SYS_##name] = (number) + 1,
#include "arch_syscall_numbers.def"
#undef NUMBER
};
