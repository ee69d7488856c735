// SPDX-License-Identifier: GPL-2.0-or-later
/* Matches the few fixed instruction encodings that spile-run needs, which has no disassembler. */
#include "lib/arch/x86_64/x86_64.h"

#include <string.h>

enum {
	REX_W = 0x48,
	MOV_LOAD = 0x8b,
	GROUP_1_IMM8 =
		0x83, /* arithmetic with a one-byte immediate; ModRM's reg field says which */
	MODRM_WITHOUT_REG = 0xc7,
	MODRM_RIP_RELATIVE = 0x05,
	MODRM_CMP_RIP_RELATIVE = 0x3d,
	JMP_REL32 = 0xe9,
	TWO_BYTE_ESCAPE = 0x0f,
	JCC_REL32 = 0x80, /* after the escape; the low four bits are the condition */
};

/* A displacement counts from the end of its instruction. */
static int64_t displacement_at(const uint8_t *bytes)
{
	int32_t displacement;

	memcpy(&displacement, bytes, sizeof(displacement));
	return displacement;
}

/* An instruction of a stub: the bytes that it starts with, and its whole length. */
struct stub_step {
	const char *opcode;
	uint8_t length;
	bool uses_slot; /* it ends with the slot's displacement */
};

/* A stub is some of these, in this order, up to one that uses the slot. */
static const struct stub_step stub_steps[] = {
	{ "\xf3\x0f\x1e\xfa", 4, false }, /* endbr64 */
	{ "\x41\xbb", 6, false }, /* mov $index, %r11d, from mold */
	{ "\xff\x25", 6, true }, /* jmp *slot(%rip) */
	{ "\xf2\xff\x25", 7, true }, /* bnd jmp *slot(%rip) */
	{ "\x4c\x8b\x1d", 7, true }, /* mov slot(%rip), %r11, before a retpoline */
};

uint64_t x86_64_plt_slot_of(const uint8_t *code, uint64_t size, uint64_t address)
{
	uint64_t end = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(stub_steps); i++) {
		const struct stub_step *step = &stub_steps[i];

		if (step->length > size - end ||
		    memcmp(code + end, step->opcode, strlen(step->opcode)) != 0)
			continue;
		end += step->length;
		if (step->uses_slot)
			return address + end +
			       (uint64_t)displacement_at(code + end - sizeof(int32_t));
	}
	return 0;
}

/* Looks for "mov global(%rip), %reg" or "cmpq $imm8, global(%rip)". */
uint64_t x86_64_find_global_read(const uint8_t *code, uint64_t size, uint64_t address)
{
	enum {
		DISPLACEMENT_AT = 3,
		MOV_LENGTH = DISPLACEMENT_AT + sizeof(int32_t)
	};

	for (uint64_t at = 0; at + MOV_LENGTH < size; at++) {
		const uint8_t opcode = code[at + 1], modrm = code[at + 2];
		const bool loads =
			opcode == MOV_LOAD && (modrm & MODRM_WITHOUT_REG) == MODRM_RIP_RELATIVE;
		const bool compares = opcode == GROUP_1_IMM8 && modrm == MODRM_CMP_RIP_RELATIVE;

		/* The comparison is one byte longer, for its immediate. */
		if (code[at] == REX_W && (loads || compares))
			return address + at + MOV_LENGTH + compares +
			       (uint64_t)displacement_at(code + at + DISPLACEMENT_AT);
	}
	return 0;
}

/* Looks for "cmp curg(%rbx), %rax", in code that also has "mov %rdx, %r14". */
uint32_t x86_64_find_curg(const uint8_t *code, uint64_t size)
{
	static const uint8_t compares[] = { REX_W, 0x3b, 0x83 }, sets_g[] = { 0x49, 0x89, 0xd6 };
	const uint8_t *found = memmem(code, size, compares, sizeof(compares));

	if (!found || (uint64_t)(found - code) + sizeof(compares) + sizeof(int32_t) > size ||
	    !memmem(code, size, sets_g, sizeof(sets_g)))
		return 0;
	return (uint16_t)displacement_at(found + sizeof(compares));
}

/* `at` is the last byte of the opcode of "jmp rel32" or of "jcc rel32". */
bool x86_64_match_long_jump(const uint8_t *code, uint32_t size, uint32_t at, int64_t *target)
{
	const int64_t end = (int64_t)at + 1 + (int64_t)sizeof(int32_t);

	if (!at || end > size ||
	    (code[at] != JMP_REL32 &&
	     (code[at - 1] != TWO_BYTE_ESCAPE || (code[at] & 0xf0) != JCC_REL32)))
		return false;
	*target = end + displacement_at(code + at + 1);
	return true;
}
