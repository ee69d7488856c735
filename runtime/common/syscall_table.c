// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/common/syscall_table.h"

#define ARG(kind, variables) SPILE_ARG_##kind
#define OUT(kind, variables) (SPILE_ARG_##kind | SPILE_ARG_OUTPUT)
#define SYSCALL(name, other_name, ...) \
	[SPILE_SYS_##name] = { sizeof(#name) - 1, #name, other_name, { __VA_ARGS__ } },

const struct spile_syscall_description spile_syscalls[SPILE_SYSCALL_COUNT] = {
	[SPILE_SYS_NONE] = { 0, "", "", {} },
#include "runtime/common/syscalls.def"
};
