/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The instructions on which the kernel cannot put a uprobe, from arch/x86/kernel/uprobes.c. */
#pragma once

#include "runtime/common/types.h"

enum {
	SPILE_LONGEST_INSTRUCTION = 15
};

/* `bytes` ends with a NUL, so this is false for 0. */
static inline bool spile_is_one_of(uint8_t byte, const char *bytes)
{
	while (*bytes && (uint8_t)*bytes != byte)
		bytes++;
	return *bytes;
}

/*
 * The kernel refuses the lock prefix, four of the segment prefixes and some opcodes. It also takes
 * the opcode of a VEX or EVEX instruction for the one-byte opcode of that value. So it refuses some
 * of those too, and emulates others as jumps, which silently corrupts the program. So does its
 * taking "xchg %rax, %r8" for a nop, and its single step of pushf, which saves the trap flag.
 */
static inline bool spile_can_uprobe(const uint8_t code[SPILE_LONGEST_INSTRUCTION])
{
	static const char refused_prefixes[] = "\x26\x2e\x36\x3e\xf0";
	static const char other_prefixes[] = "\x64\x65\x66\x67\xf2\xf3";
	static const char refused_opcodes[] =
		"\x06\x07\x0e\x16\x17\x1e\x1f\x27\x2f\x37\x3f\x60\x61\x62\x6c\x6d\x6e\x6f\x82\x9a\xcc\xcd"
		"\xce\xcf\xd4\xd5\xd6\xe4\xe5\xe6\xe7\xea\xec\xed\xee\xef\xf1\xf4\xfa\xfb";
	/*
	 * The opcodes that the kernel treats specially, beside the conditional jumps: nop, popf,
	 * the returns, call and jmp.
	 */
	static const char special_opcodes[] = "\x90\x9d\xc2\xc3\xca\xcb\xe8\xe9\xeb";
	const uint32_t longest_vector_prefix = 4;
	uint32_t at = 0, vector_prefix;
	bool has_operand_size = false, is_branch;

	for (; at + longest_vector_prefix + 1 < SPILE_LONGEST_INSTRUCTION &&
	       (spile_is_one_of(code[at], other_prefixes) || (code[at] & 0xf0) == 0x40);
	     at++)
		has_operand_size |= code[at] == 0x66;
	if (spile_is_one_of(code[at], refused_prefixes))
		return false;
	if (code[at] == 0x90 && at && (code[at - 1] & 0xf1) == 0x41)
		return false;
	vector_prefix = code[at] == 0xc5 ? 2 : code[at] == 0xc4 ? 3 : code[at] == 0x62 ? 4 : 0;
	at += vector_prefix;
	is_branch = (code[at] & 0xf0) == 0x70 || spile_is_one_of(code[at], "\xe8\xe9\xeb");
	if (spile_is_one_of(code[at], refused_opcodes) || (is_branch && has_operand_size))
		return false;
	return vector_prefix ? !is_branch && !spile_is_one_of(code[at], special_opcodes) :
			       code[at] != 0x9c;
}
