// SPDX-License-Identifier: GPL-2.0-or-later
/* Registers by name, and checks of what the headerless files here assume of the kernel's types. */
#include "arch_calls.h"
#include "arch_load.h"

#include <asm/extable.h>
#include <linux/build_bug.h>
#include <linux/string.h>

static_assert(offsetof(struct pt_regs, ax) == 10 * sizeof(u64));
static_assert(offsetof(struct pt_regs, sp) == 19 * sizeof(u64));
static_assert(sizeof(struct exception_table_entry) == 3 * sizeof(int));
#ifdef SPILE_HAS_typed_fixups
static_assert(EX_TYPE_DEFAULT == SPILE_FIXUP_TYPE);
#endif

/*
 * A register that has no digit in its name, such as rax, also goes by ax, and its low half by eax.
 * The four whose names end in x also have their two lowest bytes named, as al and ah.
 */
bool spile_arch_find_register(struct pt_regs *regs, const char *name, bool is_signed, u64 *value)
{
	static const char *const names[X86_64_REGISTER_COUNT] = { "rax", "rdx", "rcx", "rbx", "rsi",
								  "rdi", "rbp", "rsp", "r8",  "r9",
								  "r10", "r11", "r12", "r13", "r14",
								  "r15", "rip" };
	const struct {
		const char *name;
		u64 value;
	} others[] = { { "orig_rax", regs->orig_ax },
		       { "orig_ax", regs->orig_ax },
		       { "orig_eax",
			 is_signed ? (s64)(s32)regs->orig_ax : (s64)(u32)regs->orig_ax },
		       { "eflags", regs->flags },
		       { "flags", regs->flags },
		       { "cs", (u16)regs->cs },
		       { "xcs", (u16)regs->cs },
		       { "ss", (u16)regs->ss },
		       { "xss", (u16)regs->ss } };

	for (u32 i = 0; i < ARRAY_SIZE(names); i++) {
		const bool has_short_name = names[i][1] > '9';

		*value = *spile_register_in(regs, i);
		if (!strcmp(name, names[i]) || (has_short_name && !strcmp(name, names[i] + 1)))
			return true;
		if (has_short_name && name[0] == 'e' && !strcmp(name + 1, names[i] + 1)) {
			*value = is_signed ? (s64)(s32)*value : (s64)(u32)*value;
			return true;
		}
		if (names[i][2] == 'x' && name[0] == names[i][1] &&
		    (name[1] == 'l' || name[1] == 'h') && !name[2]) {
			*value >>= name[1] == 'h' ? 8 : 0;
			*value = is_signed ? (s64)(s8)*value : (s64)(u8)*value;
			return true;
		}
	}
	for (u32 i = 0; i < ARRAY_SIZE(others); i++) {
		*value = others[i].value;
		if (!strcmp(name, others[i].name))
			return true;
	}
	return false;
}
