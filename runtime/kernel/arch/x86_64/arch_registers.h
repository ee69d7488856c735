/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The registers of x86-64 by their DWARF numbers. ../README.md has the contracts. This is part of
 * script.h, so it includes no kernel header.
 */
#pragma once

#include "runtime/common/arch/x86_64/dwarf_registers.h"
#include "runtime/common/types.h"

enum {
	ARCH_DWARF_REGISTERS = X86_64_REGISTER_COUNT,
	ARCH_DWARF_ARGUMENTS_END = X86_64_R9 + 1,
	ARCH_VECTOR_ARGUMENTS = X86_64_VECTOR_ARGUMENT_COUNT,
	ARCH_DWARF_FP = X86_64_RBP,
	ARCH_DWARF_SP = X86_64_RSP,
	ARCH_DWARF_PC = X86_64_RIP,
	ARCH_DWARF_RETURN_ADDRESS = X86_64_RIP,
};

typedef uint32_t arch_register_set;

static inline __attribute__((always_inline)) uint64_t *spile_register_in(void *registers,
									 int64_t number)
{
	/* Each register's index among the words of a struct pt_regs. registers.c checks some. */
	static const uint8_t words[] = { 10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16 };

	return (uint64_t *)registers + words[number];
}
