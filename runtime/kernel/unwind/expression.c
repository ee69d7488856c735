// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Evaluates the DWARF expressions in call frame information, which describe PLT stubs, signal
 * trampolines and realigned stacks. Only the operations that those use are known. Branches are not
 * among them, so no expression can loop.
 */
#include "runtime/kernel/unwind/walk.h"

enum operation {
	DW_OP_deref = 0x06,
	DW_OP_const1u = 0x08, /* then const1s, const2u and so on, in pairs */
	DW_OP_const8s = 0x0f,
	DW_OP_constu = 0x10,
	DW_OP_consts = 0x11,
	DW_OP_dup = 0x12,
	DW_OP_drop = 0x13,
	DW_OP_and = 0x1a,
	DW_OP_minus = 0x1c,
	DW_OP_mul = 0x1e,
	DW_OP_or = 0x21,
	DW_OP_plus = 0x22,
	DW_OP_plus_uconst = 0x23,
	DW_OP_shl = 0x24,
	DW_OP_shr = 0x25,
	DW_OP_ge = 0x2a,
	DW_OP_lit0 = 0x30,
	DW_OP_lit31 = 0x4f,
	DW_OP_breg0 = 0x70,
	DW_OP_breg31 = 0x8f,
};

enum {
	DEEPEST_STACK = 8
};

struct evaluation {
	struct cursor code;
	uint64_t stack[DEEPEST_STACK];
	uint32_t depth;
};

static void push(struct evaluation *evaluation, uint64_t value)
{
	if (evaluation->depth < DEEPEST_STACK)
		evaluation->stack[evaluation->depth++] = value;
	else
		evaluation->code.failed = true;
}

static uint64_t pop(struct evaluation *evaluation)
{
	evaluation->code.failed |= !evaluation->depth;
	return evaluation->depth ? evaluation->stack[--evaluation->depth] : 0;
}

static uint64_t binary_operation(struct evaluation *evaluation, enum operation operation)
{
	const uint64_t right = pop(evaluation), left = pop(evaluation);

	switch (operation) {
	case DW_OP_and:
		return left & right;
	case DW_OP_minus:
		return left - right;
	case DW_OP_mul:
		return left * right;
	case DW_OP_or:
		return left | right;
	case DW_OP_plus:
		return left + right;
	case DW_OP_shl:
		return left << (right & 63);
	case DW_OP_shr:
		return left >> (right & 63);
	case DW_OP_ge:
		return (int64_t)left >= (int64_t)right;
	default:
		evaluation->code.failed = true;
		return 0;
	}
}

/* Returns false if a register or memory cannot be read. Malformed code sets `code.failed`. */
static bool step(struct walk *walk, struct evaluation *evaluation)
{
	struct cursor *code = &evaluation->code;
	const enum operation operation = cursor_byte(code);
	uint64_t value = 0;

	switch (operation) {
	case DW_OP_deref:
		if (!walk_read(walk, pop(evaluation), &value))
			return false;
		break;
	case DW_OP_const1u ... DW_OP_const8s:
		value = cursor_number(code, 1U << (operation - DW_OP_const1u) / 2, operation & 1);
		break;
	case DW_OP_constu ... DW_OP_consts:
		value = cursor_leb128(code, operation == DW_OP_consts);
		break;
	case DW_OP_dup:
		value = pop(evaluation);
		push(evaluation, value);
		break;
	case DW_OP_drop:
		pop(evaluation);
		return true;
	case DW_OP_plus_uconst:
		value = pop(evaluation) + cursor_leb128(code, false);
		break;
	case DW_OP_lit0 ... DW_OP_lit31:
		value = operation - DW_OP_lit0;
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		if (!walk_register(walk, operation - DW_OP_breg0, &value))
			return false;
		value += cursor_leb128(code, true);
		break;
	default:
		value = binary_operation(evaluation, operation);
	}
	push(evaluation, value);
	return true;
}

bool spile_walk_evaluate(struct walk *walk, const struct eh_frame *section, uint32_t expression,
			 const uint64_t *cfa, uint64_t *result)
{
	struct cursor whole = { section->bytes, expression, section->size, false };
	struct evaluation evaluation = { cursor_take(&whole, cursor_leb128(&whole, false)),
					 .depth = 0 };

	if (cfa)
		push(&evaluation, *cfa);
	while (cursor_has_more(&evaluation.code) && --walk->budget > 0)
		if (!step(walk, &evaluation))
			return false;
	*result = pop(&evaluation);
	return (!evaluation.code.failed && walk->budget > 0) ||
	       walk_end(walk, SPILE_STACK_BAD_DATA);
}
