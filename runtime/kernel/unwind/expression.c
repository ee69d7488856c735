// SPDX-License-Identifier: GPL-2.0-or-later
/* The DWARF expressions that frame data uses: for the PLT, signals and realigned stacks. None can
 * loop. */
#include "runtime/common/cursor.h"
#include "runtime/kernel/unwind/walk.h"

enum operation {
	OP_LOAD = 0x06,
	OP_CONSTANT_1 = 0x08, /* and on in pairs, unsigned and signed, for 2, 4 and 8 bytes */
	OP_CONSTANT_8_SIGNED = 0x0f,
	OP_CONSTANT = 0x10,
	OP_CONSTANT_SIGNED = 0x11,
	OP_COPY = 0x12,
	OP_DROP = 0x13,
	OP_AND = 0x1a,
	OP_MINUS = 0x1c,
	OP_TIMES = 0x1e,
	OP_OR = 0x21,
	OP_PLUS = 0x22,
	OP_PLUS_CONSTANT = 0x23,
	OP_SHIFT_LEFT = 0x24,
	OP_SHIFT_RIGHT = 0x25,
	OP_AT_LEAST = 0x2a,
	OP_LITERAL_0 = 0x30,
	OP_LITERAL_31 = 0x4f,
	OP_REGISTER_0 = 0x70,
	OP_REGISTER_31 = 0x8f,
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

static uint64_t combine(struct evaluation *evaluation, enum operation operation)
{
	const uint64_t right = pop(evaluation), left = pop(evaluation);

	switch (operation) {
	case OP_AND:
		return left & right;
	case OP_MINUS:
		return left - right;
	case OP_TIMES:
		return left * right;
	case OP_OR:
		return left | right;
	case OP_PLUS:
		return left + right;
	case OP_SHIFT_LEFT:
		return left << (right & 63);
	case OP_SHIFT_RIGHT:
		return left >> (right & 63);
	case OP_AT_LEAST:
		return (int64_t)left >= (int64_t)right;
	default:
		evaluation->code.failed = true;
		return 0;
	}
}

static bool step(struct walk *walk, struct evaluation *evaluation)
{
	struct cursor *code = &evaluation->code;
	const enum operation operation = cursor_byte(code);
	uint64_t value = 0;

	switch (operation) {
	case OP_LOAD:
		if (!walk_read(walk, pop(evaluation), &value))
			return false;
		break;
	case OP_CONSTANT_1 ... OP_CONSTANT_8_SIGNED:
		value = cursor_number(code, 1U << (operation - OP_CONSTANT_1) / 2, operation & 1);
		break;
	case OP_CONSTANT ... OP_CONSTANT_SIGNED:
		value = cursor_leb128(code, operation == OP_CONSTANT_SIGNED);
		break;
	case OP_COPY:
		value = pop(evaluation);
		push(evaluation, value);
		break;
	case OP_DROP:
		pop(evaluation);
		return true;
	case OP_PLUS_CONSTANT:
		value = pop(evaluation) + cursor_leb128(code, false);
		break;
	case OP_LITERAL_0 ... OP_LITERAL_31:
		value = operation - OP_LITERAL_0;
		break;
	case OP_REGISTER_0 ... OP_REGISTER_31:
		if (!walk_register(walk, operation - OP_REGISTER_0, &value))
			return false;
		value += cursor_leb128(code, true);
		break;
	default:
		value = combine(evaluation, operation);
	}
	push(evaluation, value);
	return true;
}

bool spile_walk_evaluate(struct walk *walk, const struct frame_data *data, uint32_t expression,
			 const uint64_t *frame_address, uint64_t *result)
{
	struct cursor whole = { data->bytes, expression, data->size, false };
	struct evaluation evaluation = { cursor_take(&whole, cursor_leb128(&whole, false)),
					 .depth = 0 };

	if (frame_address)
		push(&evaluation, *frame_address);
	while (cursor_has_more(&evaluation.code) && --walk->budget > 0)
		if (!step(walk, &evaluation))
			return false;
	*result = pop(&evaluation);
	return (!evaluation.code.failed && walk->budget > 0) ||
	       walk_end(walk, SPILE_STACK_BAD_DATA);
}
