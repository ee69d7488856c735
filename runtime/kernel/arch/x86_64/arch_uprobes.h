/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What uprobes need to know of x86-64's instructions. ../README.md has the contracts. */
#pragma once

#include "runtime/common/arch/x86_64/uprobe_rules.h"

enum {
	ARCH_LONGEST_INSTRUCTION = SPILE_LONGEST_INSTRUCTION
};

static inline bool arch_can_uprobe(const uint8_t code[ARCH_LONGEST_INSTRUCTION])
{
	return spile_can_uprobe(code);
}

/* Compilers put an int3 there. */
static inline bool arch_is_unreachable(const uint8_t code[ARCH_LONGEST_INSTRUCTION])
{
	return code[0] == 0xcc;
}
