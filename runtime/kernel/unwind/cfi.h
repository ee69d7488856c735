/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * DWARF's call frame information (CFI), which says how to find a caller's registers.
 *
 * CFI describes a table that has a row for each address in the code. A row has a rule that gives
 * the canonical frame address (CFA), which is the stack pointer as it was just before the call. It
 * also has a rule for each register, which says where the caller's value is, mostly in terms of the
 * CFA. The return address is one more column of the same kind.
 *
 * The table is stored as a program. To get one row, cfi.c runs the CIE's initial instructions, and
 * then the FDE's until they advance past the wanted address. See DWARF 5, section 6.4.
 */
#pragma once

#include "arch_registers.h"
#include "runtime/common/eh_frame.h"

#define UNWIND_INLINE static inline __attribute__((__always_inline__))

/*
 * DWARF's register rules. N is the rule's operand. A rule that has an expression holds the offset
 * in the section of the expression's length.
 */
enum register_rule {
	RULE_SAME_VALUE, /* the function has not changed the register; also the default */
	RULE_UNDEFINED, /* the value is lost; for the return address, there is no caller */
	RULE_OFFSET, /* the value is saved at address CFA + N */
	RULE_VAL_OFFSET, /* the value is CFA + N */
	RULE_REGISTER, /* the value is in register N */
	RULE_EXPRESSION, /* the value is saved at the address that the expression gives */
	RULE_VAL_EXPRESSION, /* the value is what the expression gives */
};

enum {
	CFA_BY_EXPRESSION = 0xff
};

/* One row of the table. The arrays are indexed by DWARF's register numbers. */
struct cfi_row {
	int32_t operands[ARCH_DWARF_REGISTERS];
	int32_t cfa_operand; /* the offset from `cfa_register`, or the expression */
	arch_register_set changed; /* the registers whose rule is not RULE_SAME_VALUE */
	uint8_t rules[ARCH_DWARF_REGISTERS]; /* enum register_rule */
	uint8_t cfa_register; /* or CFA_BY_EXPRESSION */
	bool is_signal_frame; /* the "caller" was interrupted, and made no call */
	bool has_only_offsets; /* every changed register has RULE_OFFSET */
};

enum cfi_result {
	CFI_FOUND,
	CFI_MISSING, /* no FDE covers the address */
	CFI_BAD, /* the data is malformed, or the budget ran out */
};

/*
 * Works out the row for the code at `offset` in the file. Each call frame instruction takes 1 from
 * `*budget`.
 */
enum cfi_result spile_find_cfi_row(const struct eh_frame *section, uint32_t offset,
				   struct cfi_row *row, int32_t *budget);

#define ALL_REGISTERS ((arch_register_set)(~0ULL >> (64 - ARCH_DWARF_REGISTERS)))

UNWIND_INLINE arch_register_set register_bit(uint32_t number)
{
	return (arch_register_set)1 << number;
}

/* The set must not be empty. */
static inline int lowest_register(arch_register_set set)
{
	return sizeof(set) > sizeof(uint32_t) ? __builtin_ctzll(set) : __builtin_ctz(set);
}
