// SPDX-License-Identifier: GPL-2.0-or-later
/* Describes one instruction for lib/elf/flow.c, with Zydis. */
#include "lib/arch/x86_64/x86_64.h"
#include "lib/elf/flow.h"
#include "runtime/common/arch/x86_64/conditions.h"

#include <Zydis/Zydis.h>

static enum transfer transfer_of(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_CALL:
		return TRANSFER_CALL;
	case ZYDIS_CATEGORY_COND_BR:
		return TRANSFER_BRANCH;
	case ZYDIS_CATEGORY_RET:
		return TRANSFER_RETURN;
	default:
		/*
		 * The kernel goes on after the ud2 of a warning, and so a ud2 is not a trap here.
		 */
		return decoded->mnemonic == ZYDIS_MNEMONIC_JMP	? TRANSFER_JUMP :
		       decoded->mnemonic == ZYDIS_MNEMONIC_INT3 ? TRANSFER_TRAP :
								  TRANSFER_NONE;
	}
}

/* Only the jumps on flags have a condition code, and `jrcxz` and `loop` do not. */
static bool tests_flags(const ZydisDecodedInstruction *decoded)
{
	return decoded->opcode >> 4 == (decoded->opcode_map == ZYDIS_OPCODE_MAP_0F ? 0x8 : 0x7);
}

static void set_conditions(const ZydisDecodedInstruction *decoded, bool moves_stack,
			   struct machine_instruction *instruction)
{
	const bool branches = instruction->transfer == TRANSFER_BRANCH;

	instruction->to_target = instruction->to_next = NO_CONDITION;
	if (branches && tests_flags(decoded)) {
		instruction->to_target = decoded->opcode & X86_64_CONDITION_MASK;
		instruction->to_next = instruction->to_target ^ 1;
	} else if (!branches && !moves_stack) {
		instruction->to_target = instruction->to_next = X86_64_ALWAYS;
	}
}

static bool is_on_stack(const ZydisDecodedOperand *operand)
{
	return operand->mem.base == ZYDIS_REGISTER_RSP || operand->mem.base == ZYDIS_REGISTER_RBP;
}

static bool is_copy(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands)
{
	if (decoded->mnemonic == ZYDIS_MNEMONIC_XOR || decoded->mnemonic == ZYDIS_MNEMONIC_XORPS)
		return operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
		       operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
		       operands[0].reg.value == operands[1].reg.value;
	for (uint32_t i = 0; i < decoded->operand_count_visible; i++)
		if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY && !is_on_stack(&operands[i]) &&
		    !(decoded->mnemonic == ZYDIS_MNEMONIC_LEA &&
		      operands[i].mem.base == ZYDIS_REGISTER_RIP))
			return false;
	return decoded->meta.category == ZYDIS_CATEGORY_DATAXFER ||
	       decoded->mnemonic == ZYDIS_MNEMONIC_LEA;
}

bool x86_64_decode(const uint8_t *code, uint64_t size, uint64_t address,
		   struct machine_instruction *instruction)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;
	ZyanU64 named = 0; /* the address that an operand gives as a distance */
	bool moves_stack = false;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, size, &decoded, operands)))
		return false;
	*instruction = (struct machine_instruction){
		.address = address,
		.transfer = transfer_of(&decoded),
		.length = decoded.length,
		.is_padding = decoded.mnemonic == ZYDIS_MNEMONIC_NOP,
		.is_copy = is_copy(&decoded, operands),
		.has_effect = decoded.meta.category == ZYDIS_CATEGORY_CALL,
	};
	for (const ZydisDecodedOperand *operand = operands;
	     operand < operands + decoded.operand_count; operand++) {
		const bool is_written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;

		if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
			moves_stack |= is_written && operand->reg.value == ZYDIS_REGISTER_RSP;
		} else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
			instruction->has_effect |= is_written && !is_on_stack(operand);
			if (operand->mem.base == ZYDIS_REGISTER_RIP)
				ZydisCalcAbsoluteAddress(&decoded, operand, address, &named);
		} else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
			   operand->imm.is_relative) {
			ZydisCalcAbsoluteAddress(&decoded, operand, address, &named);
			instruction->target = named;
		}
	}
	/* A module's jump to the kernel's own code has a distance of 0 until it is loaded. */
	if (instruction->target == address + decoded.length && decoded.raw.imm[0].size == 32)
		named = instruction->target = 0;
	instruction->pops_frame = moves_stack && (decoded.mnemonic == ZYDIS_MNEMONIC_POP ||
						  decoded.mnemonic == ZYDIS_MNEMONIC_LEAVE ||
						  decoded.mnemonic == ZYDIS_MNEMONIC_ADD);
	/* A copy of a branch may test the opposite, and a copy of a call may be a tail call. */
	if (instruction->transfer != TRANSFER_BRANCH)
		instruction->signature =
			named << 16 ^
			(instruction->target ? 0 : decoded.mnemonic * 2U + instruction->has_effect);
	set_conditions(&decoded, moves_stack, instruction);
	return true;
}
