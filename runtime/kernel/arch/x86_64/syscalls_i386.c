// SPDX-License-Identifier: GPL-2.0-or-later
/* The system calls of i386 programs, as the native calls that they are reported as. */
#include "arch_syscall.h"
#include "runtime/kernel/memory/user_memory.h"

/* clang-format off */
#define REG(reg) { I386_REGISTER, reg, 0 }
#define PAIR(reg) { I386_PAIR, reg, 0 }
#define PAGES(reg) { I386_PAGES, reg, 0 }
#define ID16(reg) { I386_ID16, reg, 0 }
#define WORD(reg, word) { I386_WORD, reg, word }
/* clang-format on */
#define SOCKETCALL(subcall) (I386_FIRST_SOCKETCALL + (subcall))
#define IPC(subcall) (I386_FIRST_IPC + (subcall))
#define I386(number, name, ...) [number] = { SPILE_SYS_##name, { __VA_ARGS__ } },

const struct i386_syscall spile_i386_syscalls[I386_ENTRIES] = {
#include "syscalls_i386.def"
};

static struct i386_argument place_of(const struct pt_regs *regs, u32 index)
{
	const u32 entry = i386_entry_of(regs, arch_syscall_number(regs));

	if (entry < I386_ENTRIES && spile_i386_syscalls[entry].arguments[0].place)
		return spile_i386_syscalls[entry].arguments[index];
	return (struct i386_argument){ I386_REGISTER, index, 0 };
}

u64 spile_arch_compat_argument(struct spile_context *c, u32 index, bool is_signed)
{
	const struct i386_argument where = place_of(c->registers, index);
	u32 value = arch_syscall_register(c->registers, where.reg);

	switch (where.place) {
	case I386_REGISTER:
		break;
	case I386_PAIR:
		return arch_syscall_register(c->registers, where.reg + 1) << 32 | value;
	case I386_PAGES:
		return (u64)value << PAGE_SHIFT;
	case I386_ID16:
		return (u16)value == U16_MAX ? U64_MAX : (u16)value;
	case I386_WORD:
		if (!spile_read_user(c, &value, value + where.word * sizeof(value), sizeof(value)))
			return 0;
		break;
	default:
		return 0;
	}
	return is_signed ? (u64)(s64)(s32)value : value;
}
