// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/common/syscall_table.h"

#define NONE (-1)
#define ARG(kind, variables) SPILE_ARG_##kind
#define OUT(kind, variables) (SPILE_ARG_##kind | SPILE_ARG_OUTPUT)
#define SYSCALL(name, number, other_name, ...) \
	[SPILE_SYS_##name] = { #name, other_name, number, { __VA_ARGS__ } },

const struct spile_syscall_description spile_syscalls[SPILE_SYSCALL_COUNT] = {
	[SPILE_SYS_NONE] = { "", "", NONE, {} },
#include "runtime/common/syscalls.def"
};

/* clang-format off */
#define REG(reg) { SPILE_I386_REGISTER, reg, 0 }
#define PAIR(reg) { SPILE_I386_PAIR, reg, 0 }
#define PAGES(reg) { SPILE_I386_PAGES, reg, 0 }
#define ID16(reg) { SPILE_I386_ID16, reg, 0 }
#define WORD(reg, word) { SPILE_I386_WORD, reg, word }
/* clang-format on */
#define SOCKETCALL(subcall) (SPILE_I386_FIRST_SOCKETCALL + (subcall))
#define IPC(subcall) (SPILE_I386_FIRST_IPC + (subcall))
#define I386(number, name, ...) [number] = { SPILE_SYS_##name, { __VA_ARGS__ } },

const struct spile_i386_syscall spile_i386_syscalls[SPILE_I386_NUMBERS] = {
#include "runtime/kernel/arch/x86_64/syscalls_i386.def"
};
