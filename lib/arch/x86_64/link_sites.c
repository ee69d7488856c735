// SPDX-License-Identifier: GPL-2.0-or-later
/* Checks what the linker's tables say against the code itself, with Zydis: marks and the GOT. */
#include "lib/arch/x86_64/link_sites.h"

#include "lib/elf/extents.h"

#include <Zydis/Zydis.h>
#include <string.h>

enum {
	/* How far the displacement is into "call *slot(%rip)", and into "mov slot(%rip), %reg". */
	BRANCH_HEAD = 2,
	LOAD_HEAD = 3,
	/* How far a loaded register is followed in a function whose end is not known. */
	LONGEST_GUESSED_FUNCTION = 256,
};

struct decoded {
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static bool decode_in(const struct section *code, uint64_t address, struct decoded *out)
{
	const uint64_t offset = address - code->address;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return offset < code->size && ZYAN_SUCCESS(ZydisDecoderDecodeFull(
					      &decoder, code->bytes + offset, code->size - offset,
					      &out->instruction, out->operands));
}

bool x86_64_is_mark(struct binary *binary, uint64_t address)
{
	struct extent function;
	struct section code;
	struct decoded at;

	if (!binary_section_at(binary, address, &code) || !code.is_code || !code.bytes ||
	    !decode_in(&code, address, &at) || at.instruction.mnemonic != ZYDIS_MNEMONIC_NOP)
		return false;
	if (!binary_extent_at(binary, address, &function))
		return true;
	while (function.start < address && decode_in(&code, function.start, &at))
		function.start += at.instruction.length;
	return function.start <= address;
}

static bool is_branch(const struct decoded *at)
{
	return at->instruction.mnemonic == ZYDIS_MNEMONIC_CALL ||
	       at->instruction.mnemonic == ZYDIS_MNEMONIC_JMP;
}

static bool is_part_of(const ZydisDecodedOperand *operand, ZydisRegister whole)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value) ==
		       whole;
}

/*
 * Whether the code from `address` on branches through the register before it moves something else
 * there. clang and rustc load a slot once for all the calls of a loop.
 */
static bool branches_through(struct binary *binary, const struct section *code, uint64_t address,
			     ZydisRegister pointer)
{
	struct extent function;
	const uint64_t end = binary_extent_at(binary, address, &function) ?
				     function.end :
				     address + LONGEST_GUESSED_FUNCTION;

	for (struct decoded at; address < end && decode_in(code, address, &at);
	     address += at.instruction.length) {
		if (!at.instruction.operand_count_visible || !is_part_of(&at.operands[0], pointer))
			continue;
		if (is_branch(&at))
			return true;
		if (at.instruction.mnemonic == ZYDIS_MNEMONIC_MOV ||
		    at.instruction.mnemonic == ZYDIS_MNEMONIC_LEA)
			return false;
	}
	return false;
}

/* Whether the displacement at `address` is that of an instruction that calls through its slot. */
static bool calls_through(struct binary *binary, const struct section *code, uint64_t address)
{
	struct decoded at;

	if (decode_in(code, address - BRANCH_HEAD, &at) && is_branch(&at) &&
	    at.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
	    at.operands[0].mem.base == ZYDIS_REGISTER_RIP)
		return true;
	return decode_in(code, address - LOAD_HEAD, &at) &&
	       at.instruction.mnemonic == ZYDIS_MNEMONIC_MOV &&
	       at.operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY &&
	       at.operands[1].mem.base == ZYDIS_REGISTER_RIP &&
	       branches_through(binary, code, address + sizeof(int32_t), at.operands[0].reg.value);
}

/*
 * Decoding all of a large program would take seconds. So any four bytes are taken for a
 * displacement, and only those that lead to one of the slots are decoded.
 */
got_call_list x86_64_find_got_calls(struct binary *binary, const struct section *code,
				    GHashTable *slots)
{
	uint64_t lowest = UINT64_MAX, highest = 0;
	got_call_list calls = { 0 };
	GHashTableIter each;
	int32_t displacement;
	void *key;

	for (g_hash_table_iter_init(&each, slots); g_hash_table_iter_next(&each, &key, NULL);) {
		lowest = MIN(lowest, GPOINTER_TO_SIZE(key));
		highest = MAX(highest, GPOINTER_TO_SIZE(key));
	}
	for (uint64_t offset = 0; offset + sizeof(displacement) <= code->size; offset++) {
		memcpy(&displacement, code->bytes + offset, sizeof(displacement));

		const uint64_t address = code->address + offset;
		const uint64_t slot =
			address + sizeof(displacement) + (uint64_t)(int64_t)displacement;

		if (slot >= lowest && slot <= highest &&
		    g_hash_table_contains(slots, GSIZE_TO_POINTER(slot)) &&
		    calls_through(binary, code, address))
			LIST_APPEND(binary->arena, calls, ((struct got_call){ address, slot }));
	}
	return calls;
}
