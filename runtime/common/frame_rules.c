// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/common/frame_rules.h"

#include "runtime/common/cursor.h"

enum instruction {
	CFA_NOP = 0x00,
	CFA_ADVANCE_1 = 0x02,
	CFA_ADVANCE_2 = 0x03,
	CFA_ADVANCE_4 = 0x04,
	CFA_OFFSET_EXTENDED = 0x05,
	CFA_RESTORE_EXTENDED = 0x06,
	CFA_UNDEFINED = 0x07,
	CFA_SAME_VALUE = 0x08,
	CFA_REGISTER = 0x09,
	CFA_REMEMBER = 0x0a,
	CFA_RECALL = 0x0b,
	CFA_FRAME = 0x0c,
	CFA_FRAME_REGISTER = 0x0d,
	CFA_FRAME_OFFSET = 0x0e,
	CFA_FRAME_EXPRESSION = 0x0f,
	CFA_EXPRESSION = 0x10,
	CFA_OFFSET_SIGNED = 0x11,
	CFA_FRAME_SIGNED = 0x12,
	CFA_FRAME_OFFSET_SIGNED = 0x13,
	CFA_VALUE_OFFSET = 0x14,
	CFA_VALUE_OFFSET_SIGNED = 0x15,
	CFA_VALUE_EXPRESSION = 0x16,
	CFA_ARGUMENTS_SIZE = 0x2e,
	/* These three hold an operand in their low bits. */
	CFA_ADVANCE = 0x40,
	CFA_OFFSET = 0x80,
	CFA_RESTORE = 0xc0,
	CFA_OPERAND = 0x3f,
};

enum {
	MOST_REMEMBERED = 3,
	LONGEST_AUGMENTATION = 8,
	ENCODED_SIGNED = 0x08,
	ENCODED_FROM_HERE = 0x10,
};

struct machine {
	struct rules *rules;
	struct rules initial, remembered[MOST_REMEMBERED];
	uint32_t depth;
	int32_t plain_offset; /* the frame's last, which outlasts an expression */
	uint64_t code_factor, data_factor;
	uint64_t distance; /* left to go to the wanted place */
	bool has_arrived;
	uint8_t encoding; /* of addresses */
	bool has_augmentation;
};

static uint64_t read_encoded(struct cursor *cursor, uint8_t encoding)
{
	const uint32_t format = encoding & 7;

	cursor->failed |= format > 4;
	if (format == 1)
		return cursor_leb128(cursor, encoding & ENCODED_SIGNED);
	return cursor_number(cursor,
			     format == 2 ? 2 :
			     format == 3 ? 4 :
					   8,
			     encoding & ENCODED_SIGNED);
}

static struct cursor open_entry(const struct frame_data *data, uint32_t offset)
{
	struct cursor cursor = { data->bytes, offset, data->size, false };
	const uint64_t length = cursor_unsigned(&cursor, 4);

	return cursor_take(&cursor, length);
}

static void read_augmentation(struct machine *machine, struct cursor *common, struct cursor letters)
{
	struct cursor operands = cursor_take(common, cursor_leb128(common, false));

	for (uint8_t letter; (letter = cursor_byte(&letters));) {
		if (letter == 'R')
			machine->encoding = cursor_byte(&operands);
		else if (letter == 'P')
			read_encoded(&operands, cursor_byte(&operands));
		else if (letter == 'L')
			cursor_byte(&operands);
		else if (letter == 'S')
			machine->rules->is_signal = true;
		else
			operands.failed = true;
	}
	common->failed |= operands.failed;
}

/* Leaves the cursor at the instructions of a CIE. */
static void read_common_header(struct machine *machine, struct cursor *common)
{
	const uint64_t id = cursor_unsigned(common, 4);
	const uint8_t version = cursor_byte(common);
	struct cursor letters = *common;

	while (cursor_byte(common) && !common->failed)
		common->failed = common->at - letters.at > LONGEST_AUGMENTATION;
	machine->code_factor = cursor_leb128(common, false);
	machine->data_factor = cursor_leb128(common, true);
	if (cursor_leb128(common, false) != UNWIND_IP || id || (version != 1 && version != 3))
		common->failed = true;

	const uint8_t first = cursor_byte(&letters);

	machine->has_augmentation = first == 'z';
	common->failed |= first && first != 'z';
	if (machine->has_augmentation && !common->failed)
		read_augmentation(machine, common, letters);
}

/* The vector registers have rules too, which are of no use here. */
static void set_rule(struct machine *machine, uint64_t number, enum rule_kind kind, uint64_t value)
{
	if (number < UNWIND_REGISTERS) {
		machine->rules->kinds[number] = (uint8_t)kind;
		machine->rules->values[number] = (int32_t)value;
	}
}

static uint64_t read_offset(const struct machine *machine, struct cursor *code, bool is_signed)
{
	return cursor_leb128(code, is_signed) * machine->data_factor;
}

static uint32_t pass_expression(struct cursor *code)
{
	const uint32_t start = code->at;

	cursor_take(code, cursor_leb128(code, false));
	return start;
}

static void restore(struct machine *machine, uint64_t number)
{
	if (number < UNWIND_REGISTERS)
		set_rule(machine, number, machine->initial.kinds[number],
			 (uint64_t)machine->initial.values[number]);
}

static void advance(struct machine *machine, uint64_t steps)
{
	machine->has_arrived = steps * machine->code_factor > machine->distance;
	machine->distance -= steps * machine->code_factor;
}

static void change_register(struct machine *machine, struct cursor *code,
			    enum instruction instruction)
{
	const uint64_t number = cursor_leb128(code, false);

	if (instruction == CFA_RESTORE_EXTENDED)
		restore(machine, number);
	else if (instruction == CFA_UNDEFINED || instruction == CFA_SAME_VALUE)
		set_rule(machine, number, instruction == CFA_UNDEFINED ? RULE_UNDEFINED : RULE_SAME,
			 0);
	else if (instruction == CFA_REGISTER)
		set_rule(machine, number, RULE_IN_REGISTER, cursor_leb128(code, false));
	else if (instruction == CFA_EXPRESSION || instruction == CFA_VALUE_EXPRESSION)
		set_rule(machine, number,
			 instruction == CFA_EXPRESSION ? RULE_AT_EXPRESSION : RULE_IS_EXPRESSION,
			 pass_expression(code));
	else
		set_rule(machine, number,
			 instruction >= CFA_VALUE_OFFSET ? RULE_IS_OFFSET : RULE_AT_OFFSET,
			 read_offset(machine, code,
				     instruction == CFA_OFFSET_SIGNED ||
					     instruction == CFA_VALUE_OFFSET_SIGNED));
}

static void change_frame(struct machine *machine, struct cursor *code, enum instruction instruction)
{
	struct rules *rules = machine->rules;

	if (rules->frame_register != UNWIND_BY_EXPRESSION)
		machine->plain_offset = rules->frame_value;
	if (instruction == CFA_FRAME_EXPRESSION) {
		rules->frame_register = UNWIND_BY_EXPRESSION;
		rules->frame_value = (int32_t)pass_expression(code);
		return;
	}
	if (instruction != CFA_FRAME_OFFSET && instruction != CFA_FRAME_OFFSET_SIGNED) {
		const uint64_t number = cursor_leb128(code, false);

		code->failed |= number >= UNWIND_REGISTERS;
		rules->frame_register = (uint8_t)number;
	}
	if (instruction == CFA_FRAME || instruction == CFA_FRAME_OFFSET)
		machine->plain_offset = (int32_t)cursor_leb128(code, false);
	else if (instruction != CFA_FRAME_REGISTER)
		machine->plain_offset = (int32_t)read_offset(machine, code, true);
	if (rules->frame_register != UNWIND_BY_EXPRESSION)
		rules->frame_value = machine->plain_offset;
}

static void remember_or_recall(struct machine *machine, struct cursor *code, bool remembers)
{
	if (machine->depth == (remembers ? MOST_REMEMBERED : 0))
		code->failed = true;
	else if (remembers)
		machine->remembered[machine->depth++] = *machine->rules;
	else
		*machine->rules = machine->remembered[--machine->depth];
}

static void step(struct machine *machine, struct cursor *code)
{
	const uint8_t byte = cursor_byte(code), operand = byte & CFA_OPERAND;
	const enum instruction instruction = byte > CFA_OPERAND ? byte - operand : byte;

	switch (instruction) {
	case CFA_NOP:
		break;
	case CFA_ADVANCE:
		advance(machine, operand);
		break;
	case CFA_ADVANCE_1 ... CFA_ADVANCE_4:
		advance(machine, cursor_unsigned(code, 1U << (instruction - CFA_ADVANCE_1)));
		break;
	case CFA_OFFSET:
		set_rule(machine, operand, RULE_AT_OFFSET, read_offset(machine, code, false));
		break;
	case CFA_RESTORE:
		restore(machine, operand);
		break;
	case CFA_OFFSET_EXTENDED ... CFA_REGISTER:
	case CFA_EXPRESSION ... CFA_OFFSET_SIGNED:
	case CFA_VALUE_OFFSET ... CFA_VALUE_EXPRESSION:
		change_register(machine, code, instruction);
		break;
	case CFA_REMEMBER ... CFA_RECALL:
		remember_or_recall(machine, code, instruction == CFA_REMEMBER);
		break;
	case CFA_FRAME ... CFA_FRAME_EXPRESSION:
	case CFA_FRAME_SIGNED ... CFA_FRAME_OFFSET_SIGNED:
		change_frame(machine, code, instruction);
		break;
	case CFA_ARGUMENTS_SIZE:
		cursor_leb128(code, false);
		break;
	default:
		code->failed = true;
	}
}

static bool run(struct machine *machine, struct cursor code, int32_t *budget)
{
	while (cursor_has_more(&code) && !machine->has_arrived && --*budget > 0)
		step(machine, &code);
	return !code.failed && *budget > 0;
}

static void summarize(struct rules *rules)
{
	rules->is_plain = true;
	for (uint32_t number = 0; number < UNWIND_REGISTERS; number++) {
		if (rules->kinds[number] != RULE_SAME) {
			rules->changed |= 1U << number;
			rules->is_plain &= rules->kinds[number] == RULE_AT_OFFSET;
		}
	}
}

enum rules_result spile_decode_rules(const struct frame_data *data, uint32_t offset,
				     struct rules *rules, int32_t *budget)
{
	const uint32_t below = spile_entries_up_to(data->functions, data->function_count,
						   sizeof(*data->functions), offset);

	if (!below)
		return RULES_MISSING;

	const struct spile_function_entry function = data->functions[below - 1];
	struct machine machine = { rules, .distance = offset - function.start };
	struct cursor own = open_entry(data, function.description);
	const uint32_t pointer_at = own.at;
	struct cursor common = open_entry(data, pointer_at - (uint32_t)cursor_unsigned(&own, 4));

	*rules = (struct rules){ .frame_register = UNWIND_SP };
	read_common_header(&machine, &common);
	read_encoded(&own, machine.encoding);

	const uint64_t size = read_encoded(&own, machine.encoding);

	if (machine.has_augmentation)
		cursor_take(&own, cursor_leb128(&own, false));
	if (own.failed || common.failed)
		return RULES_BAD;
	if (machine.distance >= size)
		return RULES_MISSING;
	if (!run(&machine, common, budget))
		return RULES_BAD;
	machine.initial = *rules;
	if (!run(&machine, own, budget))
		return RULES_BAD;
	summarize(rules);
	return RULES_FOUND;
}

bool spile_next_function(const struct frame_data *data, uint64_t data_address, uint32_t *at,
			 uint32_t *description, uint64_t *address)
{
	struct machine machine;
	struct rules unused;

	machine.rules = &unused;
	for (struct cursor own = open_entry(data, *at); own.at < own.end;
	     own = open_entry(data, *at)) {
		const uint32_t pointer_at = own.at, pointer = (uint32_t)cursor_unsigned(&own, 4);
		struct cursor common = open_entry(data, pointer_at - pointer);

		*description = *at;
		*at = own.end;
		machine.encoding = 0;
		read_common_header(&machine, &common);
		*address = machine.encoding & ENCODED_FROM_HERE ? data_address + own.at : 0;
		*address += read_encoded(&own, machine.encoding);
		if (pointer && read_encoded(&own, machine.encoding) && !common.failed &&
		    !own.failed)
			return true;
	}
	return false;
}
