// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/unwind/cfi.h"

enum cfa_opcode {
	DW_CFA_nop = 0x00,
	DW_CFA_advance_loc1 = 0x02,
	DW_CFA_advance_loc2 = 0x03,
	DW_CFA_advance_loc4 = 0x04,
	DW_CFA_offset_extended = 0x05,
	DW_CFA_restore_extended = 0x06,
	DW_CFA_undefined = 0x07,
	DW_CFA_same_value = 0x08,
	DW_CFA_register = 0x09,
	DW_CFA_remember_state = 0x0a,
	DW_CFA_restore_state = 0x0b,
	DW_CFA_def_cfa = 0x0c,
	DW_CFA_def_cfa_register = 0x0d,
	DW_CFA_def_cfa_offset = 0x0e,
	DW_CFA_def_cfa_expression = 0x0f,
	DW_CFA_expression = 0x10,
	DW_CFA_offset_extended_sf = 0x11,
	DW_CFA_def_cfa_sf = 0x12,
	DW_CFA_def_cfa_offset_sf = 0x13,
	DW_CFA_val_offset = 0x14,
	DW_CFA_val_offset_sf = 0x15,
	DW_CFA_val_expression = 0x16,
	DW_CFA_GNU_args_size = 0x2e,
	/* These three hold an operand in their low six bits. */
	DW_CFA_advance_loc = 0x40,
	DW_CFA_offset = 0x80,
	DW_CFA_restore = 0xc0,
};

enum {
	OPERAND_MASK = 0x3f,
	/*
	 * How deeply DW_CFA_remember_state may nest. Each level takes room on the kernel's stack.
	 */
	MOST_REMEMBERED = 3,
};

/* The state of a run of call frame instructions. */
struct machine {
	const struct cie *cie;
	struct cfi_row *row;
	struct cfi_row initial; /* as the CIE left it, for DW_CFA_restore */
	struct cfi_row remembered[MOST_REMEMBERED];
	uint32_t remembered_count;
	/* The CFA's last offset, which DW_CFA_def_cfa_register uses again after an expression. */
	int32_t cfa_offset;
	uint64_t distance; /* from the row's first address to the wanted one */
	bool is_done; /* the next row would start after the wanted address */
};

/* Rules for other registers, such as the vector ones, are of no use in unwinding. */
static void set_rule(struct machine *machine, uint64_t number, enum register_rule rule,
		     uint64_t operand)
{
	if (number < ARCH_DWARF_REGISTERS) {
		machine->row->rules[number] = (uint8_t)rule;
		machine->row->operands[number] = (int32_t)operand;
	}
}

static uint64_t read_factored_offset(const struct machine *machine, struct cursor *code,
				     bool is_signed)
{
	return cursor_leb128(code, is_signed) * machine->cie->data_alignment_factor;
}

/* Returns where the expression is. It is evaluated only when a walk applies the rule. */
static uint32_t skip_expression(struct cursor *code)
{
	const uint32_t start = code->at;

	cursor_take(code, cursor_leb128(code, false));
	return start;
}

static void restore(struct machine *machine, uint64_t number)
{
	if (number < ARCH_DWARF_REGISTERS)
		set_rule(machine, number, machine->initial.rules[number],
			 (uint64_t)machine->initial.operands[number]);
}

static void advance_location(struct machine *machine, uint64_t factored_delta)
{
	const uint64_t delta = factored_delta * machine->cie->code_alignment_factor;

	machine->is_done = delta > machine->distance;
	machine->distance -= delta;
}

/* Runs an instruction whose first operand is the register whose rule it changes. */
static void define_register(struct machine *machine, struct cursor *code, enum cfa_opcode opcode)
{
	const uint64_t number = cursor_leb128(code, false);
	const bool is_signed =
		opcode == DW_CFA_offset_extended_sf || opcode == DW_CFA_val_offset_sf;

	if (opcode == DW_CFA_restore_extended)
		restore(machine, number);
	else if (opcode == DW_CFA_undefined)
		set_rule(machine, number, RULE_UNDEFINED, 0);
	else if (opcode == DW_CFA_same_value)
		set_rule(machine, number, RULE_SAME_VALUE, 0);
	else if (opcode == DW_CFA_register)
		set_rule(machine, number, RULE_REGISTER, cursor_leb128(code, false));
	else if (opcode == DW_CFA_expression)
		set_rule(machine, number, RULE_EXPRESSION, skip_expression(code));
	else if (opcode == DW_CFA_val_expression)
		set_rule(machine, number, RULE_VAL_EXPRESSION, skip_expression(code));
	else
		set_rule(machine, number,
			 opcode >= DW_CFA_val_offset ? RULE_VAL_OFFSET : RULE_OFFSET,
			 read_factored_offset(machine, code, is_signed));
}

/* Runs one of the DW_CFA_def_cfa* instructions. */
static void define_cfa(struct machine *machine, struct cursor *code, enum cfa_opcode opcode)
{
	struct cfi_row *row = machine->row;

	if (row->cfa_register != CFA_BY_EXPRESSION)
		machine->cfa_offset = row->cfa_operand;
	if (opcode == DW_CFA_def_cfa_expression) {
		row->cfa_register = CFA_BY_EXPRESSION;
		row->cfa_operand = (int32_t)skip_expression(code);
		return;
	}
	if (opcode != DW_CFA_def_cfa_offset && opcode != DW_CFA_def_cfa_offset_sf) {
		const uint64_t number = cursor_leb128(code, false);

		code->failed |= number >= ARCH_DWARF_REGISTERS;
		row->cfa_register = (uint8_t)number;
	}
	if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset)
		machine->cfa_offset = (int32_t)cursor_leb128(code, false);
	else if (opcode != DW_CFA_def_cfa_register)
		machine->cfa_offset = (int32_t)read_factored_offset(machine, code, true);
	if (row->cfa_register != CFA_BY_EXPRESSION)
		row->cfa_operand = machine->cfa_offset;
}

static void step(struct machine *machine, struct cursor *code)
{
	const uint8_t byte = cursor_byte(code), operand = byte & OPERAND_MASK;
	const enum cfa_opcode opcode = byte > OPERAND_MASK ? byte - operand : byte;

	switch (opcode) {
	case DW_CFA_nop:
		break;
	case DW_CFA_advance_loc:
		advance_location(machine, operand);
		break;
	case DW_CFA_advance_loc1 ... DW_CFA_advance_loc4:
		advance_location(machine,
				 cursor_unsigned(code, 1U << (opcode - DW_CFA_advance_loc1)));
		break;
	case DW_CFA_offset:
		set_rule(machine, operand, RULE_OFFSET, read_factored_offset(machine, code, false));
		break;
	case DW_CFA_restore:
		restore(machine, operand);
		break;
	case DW_CFA_offset_extended ... DW_CFA_register:
	case DW_CFA_expression ... DW_CFA_offset_extended_sf:
	case DW_CFA_val_offset ... DW_CFA_val_expression:
		define_register(machine, code, opcode);
		break;
	case DW_CFA_remember_state:
		code->failed |= machine->remembered_count == MOST_REMEMBERED;
		if (!code->failed)
			machine->remembered[machine->remembered_count++] = *machine->row;
		break;
	case DW_CFA_restore_state:
		code->failed |= !machine->remembered_count;
		if (!code->failed)
			*machine->row = machine->remembered[--machine->remembered_count];
		break;
	case DW_CFA_def_cfa ... DW_CFA_def_cfa_expression:
	case DW_CFA_def_cfa_sf ... DW_CFA_def_cfa_offset_sf:
		define_cfa(machine, code, opcode);
		break;
	case DW_CFA_GNU_args_size:
		cursor_leb128(code, false);
		break;
	default:
		code->failed = true;
	}
}

static bool run(struct machine *machine, struct cursor code, int32_t *budget)
{
	while (cursor_has_more(&code) && !machine->is_done && --*budget > 0)
		step(machine, &code);
	return !code.failed && *budget > 0;
}

/* Sets the fields that let a walk apply the usual row without looking at each rule. */
static void summarize(struct cfi_row *row)
{
	row->has_only_offsets = true;
	for (uint32_t number = 0; number < ARCH_DWARF_REGISTERS; number++) {
		if (row->rules[number] != RULE_SAME_VALUE) {
			row->changed |= register_bit(number);
			row->has_only_offsets &= row->rules[number] == RULE_OFFSET;
		}
	}
}

enum cfi_result spile_find_cfi_row(const struct eh_frame *section, uint32_t offset,
				   struct cfi_row *row, int32_t *budget)
{
	const uint32_t below = spile_entries_up_to(section->index, section->index_count,
						   sizeof(*section->index), offset);
	struct fde fde;

	if (!below)
		return CFI_MISSING;

	const struct spile_function_entry function = section->index[below - 1];
	struct machine machine = { &fde.cie, row, .distance = offset - function.start };

	if (!spile_read_fde(section, function.fde, &fde) || fde.instructions.failed)
		return CFI_BAD;
	if (machine.distance >= fde.address_range ||
	    fde.cie.return_address_register != ARCH_DWARF_RETURN_ADDRESS)
		return CFI_MISSING;
	*row = (struct cfi_row){ .cfa_register = ARCH_DWARF_SP,
				 .is_signal_frame = fde.cie.is_signal_frame };
	if (!run(&machine, fde.cie.initial_instructions, budget))
		return CFI_BAD;
	machine.initial = *row;
	if (!run(&machine, fde.instructions, budget))
		return CFI_BAD;
	summarize(row);
	return CFI_FOUND;
}
