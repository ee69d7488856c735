// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/dwarf/dwarf_location.h"

#include <elfutils/libdwfl.h>
#include <string.h>

enum {
	DEEPEST_STACK = 64,
	/* With each DW_OP_dup, what a formula spells out can double. */
	MOST_COPIES = 8,
};

static const char optimised_away[] = "is optimised away here";
static const char too_intricate[] = "has a location that Spile cannot work out";

struct machine {
	const struct viewpoint *viewpoint;
	struct arena *arena;
	Dwarf_Attribute *attribute;
	const struct formula *stack[DEEPEST_STACK];
	uint32_t depth, copies, nesting;
	bool is_value; /* the top of the stack is the piece itself, and not its address */
	bool in_entry_value;
	const char *problem;
};

static const struct formula *constant(struct machine *machine, uint64_t number)
{
	return formula_leaf(machine->arena, FORMULA_CONSTANT, (int64_t)number);
}

static const struct formula *give_up(struct machine *machine, const char *problem)
{
	machine->problem = machine->problem ?: problem;
	return constant(machine, 0);
}

static void push(struct machine *machine, const struct formula *formula)
{
	if (machine->depth < DEEPEST_STACK)
		machine->stack[machine->depth++] = formula;
	else
		give_up(machine, too_intricate);
}

static const struct formula *pop(struct machine *machine)
{
	return machine->depth ? machine->stack[--machine->depth] : give_up(machine, too_intricate);
}

static void step(struct machine *machine, Dwarf_Op *op);

/* Runs an expression that another refers to. */
static const struct formula *evaluate_inner(struct machine *outer, Dwarf_Attribute *attribute,
					    Dwarf_Op *ops, size_t count, bool in_entry_value)
{
	struct machine machine = { outer->viewpoint, outer->arena, attribute,
				   .nesting = outer->nesting + 1,
				   .in_entry_value = in_entry_value };

	for (size_t i = 0; i < count && machine.nesting < 4; i++)
		step(&machine, &ops[i]);

	const struct formula *result = pop(&machine);

	return machine.problem ? give_up(outer, machine.problem) : result;
}

static const struct formula *frame_address(struct machine *machine)
{
	const struct viewpoint *viewpoint = machine->viewpoint;

	if (viewpoint->at_entry)
		return arch_entry_cfa(viewpoint->binary->arch, machine->arena);
	for (int source = 0; source < 2; source++) {
		Dwarf_Addr bias;
		Dwarf_CFI *rules = (source ? dwfl_module_dwarf_cfi :
					     dwfl_module_eh_cfi)(viewpoint->binary->module, &bias);
		g_autofree Dwarf_Frame *frame = NULL;
		Dwarf_Op *ops;
		size_t count;

		if (rules && !dwarf_cfi_addrframe(rules, viewpoint->address - bias, &frame) &&
		    !dwarf_frame_cfa(frame, &ops, &count) && count)
			return evaluate_inner(machine, NULL, ops, count, false);
	}
	return give_up(machine, "is in a frame that the file has no unwinding rules for");
}

static const struct formula *frame_base(struct machine *machine)
{
	const struct viewpoint *viewpoint = machine->viewpoint;
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (!viewpoint->function ||
	    !dwarf_attr_integrate(viewpoint->function, DW_AT_frame_base, &attribute) ||
	    dwarf_getlocation_addr(&attribute, viewpoint->address - viewpoint->binary->dwarf_bias,
				   &ops, &count, 1) <= 0)
		return give_up(machine, optimised_away);
	return evaluate_inner(machine, &attribute, ops, count, false);
}

static const struct formula *read_register(struct machine *machine, uint64_t number)
{
	const struct arch_registers *registers = &machine->viewpoint->binary->arch->registers;

	if (number >= registers->count)
		return give_up(machine, "is in a floating-point register");
	if (!machine->in_entry_value || machine->viewpoint->at_entry)
		return formula_leaf(machine->arena, FORMULA_REGISTER, (int64_t)number);
	if (!memchr(registers->arguments, (int)number, registers->argument_count))
		return give_up(machine, optimised_away);

	const struct formula formula = { FORMULA_ENTRY_REGISTER, (int64_t)number,
					 .left = frame_address(machine) };

	return arena_copy(machine->arena, &formula, sizeof(formula));
}

static const struct formula *entry_value(struct machine *machine, Dwarf_Op *op)
{
	Dwarf_Attribute inner;
	Dwarf_Op *ops;
	size_t count;

	if (!machine->attribute || dwarf_getlocation_attr(machine->attribute, op, &inner) ||
	    dwarf_getlocation(&inner, &ops, &count) ||
	    (count != 1 && !machine->viewpoint->at_entry))
		return give_up(machine, optimised_away);
	return evaluate_inner(machine, &inner, ops, count, true);
}

static const struct formula *link_address(struct machine *machine, Dwarf_Op *op)
{
	Dwarf_Attribute indexed;
	Dwarf_Addr address = op->number;

	if (op->atom != DW_OP_addr &&
	    (!machine->attribute || dwarf_getlocation_attr(machine->attribute, op, &indexed) ||
	     dwarf_formaddr(&indexed, &address)))
		return give_up(machine, too_intricate);
	return formula_leaf(machine->arena, FORMULA_ADDRESS,
			    (int64_t)(address + machine->viewpoint->binary->dwarf_bias));
}

static const struct formula *literal_bytes(struct machine *machine, Dwarf_Block block)
{
	uint64_t number = 0;

	if (block.length > sizeof(number))
		return give_up(machine, too_intricate);
	memcpy(&number, block.data, block.length);
	return constant(machine, number);
}

/* A program's own block ends at the thread pointer. A library's could be anywhere. */
static const struct formula *thread_local(struct machine *machine, const struct formula *offset)
{
	Elf *elf = machine->viewpoint->binary->elf;
	GElf_Ehdr header;
	GElf_Phdr segment;
	bool is_program = gelf_getehdr(elf, &header) && header.e_type == ET_EXEC,
	     is_library = false;
	int64_t block = 0;
	struct section section;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		is_program |= segment.p_type == PT_INTERP;
		if (segment.p_type == PT_TLS && segment.p_align)
			block = machine->viewpoint->binary->arch->abi.tls_block_offset(
				segment.p_memsz, segment.p_align);
	}
	is_library = binary_section_named(machine->viewpoint->binary, ".gnu.version_d", &section);
	if (!is_program || is_library)
		return give_up(machine,
			       "is a library's thread-local variable, which Spile cannot find");
	return formula_operation(
		machine->arena,
		formula_plus(machine->arena,
			     formula_leaf(machine->arena, FORMULA_THREAD_POINTER, 0), block),
		"+", offset);
}

/* A conversion to an integer type is a cut to its size. */
static const struct formula *convert(struct machine *machine, Dwarf_Op *op,
				     const struct formula *value)
{
	Dwarf_Die type;

	if (!op->number)
		return value;
	if (!machine->attribute || dwarf_getlocation_die(machine->attribute, op, &type))
		return give_up(machine, too_intricate);

	const uint64_t encoding = entry_number(&type, DW_AT_encoding, 0),
		       size = entry_number(&type, DW_AT_byte_size, 0);
	const struct formula *unused_bits = constant(machine, 64 - 8 * size);

	if (encoding == DW_ATE_float || !size || size > sizeof(uint64_t))
		return give_up(machine, too_intricate);
	return formula_operation(
		machine->arena, formula_operation(machine->arena, value, "<<", unused_bits),
		encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ? ">>" : ">>>",
		unused_bits);
}

static const char *binary_operation(uint8_t atom)
{
	static const char *const operations[] = {
		[DW_OP_and] = "&",   [DW_OP_div] = "/",	  [DW_OP_minus] = "-", [DW_OP_mod] = "%",
		[DW_OP_mul] = "*",   [DW_OP_or] = "|",	  [DW_OP_plus] = "+",  [DW_OP_shl] = "<<",
		[DW_OP_shr] = ">>>", [DW_OP_shra] = ">>", [DW_OP_xor] = "^",   [DW_OP_eq] = "==",
		[DW_OP_ge] = ">=",   [DW_OP_gt] = ">",	  [DW_OP_le] = "<=",   [DW_OP_lt] = "<",
		[DW_OP_ne] = "!=",
	};

	return atom < G_N_ELEMENTS(operations) ? operations[atom] : NULL;
}

/* The result of an operation that leaves one more on the stack than it does not take. */
static const struct formula *compute(struct machine *machine, Dwarf_Op *op)
{
	struct arena *arena = machine->arena;
	Dwarf_Block block;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return constant(machine, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return constant(machine, op->number);
	case DW_OP_addr:
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return link_address(machine, op);
	case DW_OP_reg0 ... DW_OP_reg31:
	case DW_OP_regx:
		machine->is_value = true;
		return read_register(machine, op->atom == DW_OP_regx ?
						      op->number :
						      (uint64_t)op->atom - DW_OP_reg0);
	case DW_OP_breg0 ... DW_OP_breg31:
		return formula_plus(arena, read_register(machine, op->atom - DW_OP_breg0),
				    (int64_t)op->number);
	case DW_OP_bregx:
		return formula_plus(arena, read_register(machine, op->number),
				    (int64_t)op->number2);
	case DW_OP_fbreg:
		return formula_plus(arena, frame_base(machine), (int64_t)op->number);
	case DW_OP_call_frame_cfa:
		return frame_address(machine);
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		return entry_value(machine, op);
	case DW_OP_implicit_value:
		machine->is_value = true;
		return !machine->attribute || dwarf_getlocation_implicit_value(machine->attribute,
									       op, &block) ?
			       give_up(machine, too_intricate) :
			       literal_bytes(machine, block);
	case DW_OP_stack_value:
		machine->is_value = true;
		return pop(machine);
	case DW_OP_deref:
		return formula_load(arena, pop(machine), sizeof(uint64_t));
	case DW_OP_deref_size:
		return op->number == 1 || op->number == 2 || op->number == 4 || op->number == 8 ?
			       formula_load(arena, pop(machine), (int64_t)op->number) :
			       give_up(machine, too_intricate);
	case DW_OP_plus_uconst:
		return formula_plus(arena, pop(machine), (int64_t)op->number);
	case DW_OP_neg:
		return formula_operation(arena, constant(machine, 0), "-", pop(machine));
	case DW_OP_not:
		return formula_operation(arena, constant(machine, UINT64_MAX), "^", pop(machine));
	case DW_OP_convert:
	case DW_OP_GNU_convert:
		return convert(machine, op, pop(machine));
	case DW_OP_form_tls_address:
	case DW_OP_GNU_push_tls_address:
		return thread_local(machine, pop(machine));
	case DW_OP_dup:
	case DW_OP_over:
	case DW_OP_pick: {
		const uint64_t below = op->atom == DW_OP_pick ? op->number : op->atom == DW_OP_over;

		return below < machine->depth && machine->copies++ < MOST_COPIES ?
			       machine->stack[machine->depth - 1 - below] :
			       give_up(machine, too_intricate);
	}
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
	case DW_OP_GNU_parameter_ref:
		return give_up(machine, optimised_away);
	default:
		return give_up(machine, too_intricate);
	}
}

static void step(struct machine *machine, Dwarf_Op *op)
{
	if (binary_operation(op->atom) || op->atom == DW_OP_swap) {
		const struct formula *right = pop(machine), *left = pop(machine);

		if (op->atom == DW_OP_swap)
			push(machine, right);
		push(machine, op->atom == DW_OP_swap ?
				      left :
				      formula_operation(machine->arena, left,
							binary_operation(op->atom), right));
	} else if (op->atom == DW_OP_drop) {
		pop(machine);
	} else if (op->atom != DW_OP_nop && op->atom != DW_OP_GNU_uninit) {
		push(machine, compute(machine, op));
	}
}

/* A piece that cannot be had does not spoil the others. */
static void end_piece(struct machine *machine, uint64_t bits, struct c_variable *variable)
{
	const bool found = machine->depth && !machine->problem;

	LIST_APPEND(machine->arena, variable->pieces,
		    ((struct piece){ bits, found ? pop(machine) : NULL, !machine->is_value }));
	if (found)
		variable->problem = NULL;
	else if (variable->problem && machine->problem)
		variable->problem = machine->problem;
	*machine = (struct machine){ machine->viewpoint, machine->arena,
				     .attribute = machine->attribute };
}

static void run(struct machine *machine, Dwarf_Op *ops, size_t count, struct c_variable *variable)
{
	for (size_t i = 0; i < count; i++) {
		if (ops[i].atom == DW_OP_piece && ops[i].number)
			end_piece(machine, 8 * ops[i].number, variable);
		else if (ops[i].atom == DW_OP_bit_piece && ops[i].number && !ops[i].number2)
			end_piece(machine, ops[i].number, variable);
		else
			step(machine, &ops[i]);
	}
	if (!variable->pieces.count)
		end_piece(machine, 0, variable);
}

static const struct formula *constant_value(struct machine *machine)
{
	Dwarf_Block block;
	Dwarf_Word number;

	if (!dwarf_formudata(machine->attribute, &number))
		return constant(machine, number);
	return dwarf_formblock(machine->attribute, &block) ? give_up(machine, too_intricate) :
							     literal_bytes(machine, block);
}

void dwarf_locate(const struct viewpoint *viewpoint, Dwarf_Die *entry, struct c_variable *variable)
{
	Dwarf_Attribute attribute;
	struct machine machine = { viewpoint, viewpoint->binary->arena, .attribute = &attribute };
	/* gcc starts the locations of a kernel function's parameters after its preamble. */
	const uint64_t reach = viewpoint->at_entry && viewpoint->binary->kind != BINARY_USER ?
				       viewpoint->binary->arch->kernel.longest_preamble :
				       0;
	Dwarf_Op *ops = NULL;
	size_t count = 0;

	variable->problem = optimised_away;
	if (dwarf_attr_integrate(entry, DW_AT_const_value, &attribute)) {
		machine.is_value = true;
		push(&machine, constant_value(&machine));
	} else if (dwarf_attr_integrate(entry, DW_AT_location, &attribute)) {
		for (uint64_t ahead = 0; ahead <= reach && (!ahead || variable->is_parameter);
		     ahead++)
			if (dwarf_getlocation_addr(&attribute,
						   viewpoint->address -
							   viewpoint->binary->dwarf_bias + ahead,
						   &ops, &count, 1) > 0)
				break;
	}
	run(&machine, ops, ops ? count : 0, variable);
	if (variable->problem)
		variable->pieces.count = 0;
}

bool dwarf_needs_prologue(const struct arch *arch, Dwarf_Die *function, Dwarf_Die *entry)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops, *base;
	size_t count;

	/* A list of locations says for itself where each holds. */
	if (dwarf_getlocation(dwarf_attr(entry, DW_AT_location, &attribute), &ops, &count) ||
	    !count)
		return false;
	if (ops[0].atom != DW_OP_fbreg)
		return ops[0].atom == DW_OP_breg0 + arch->registers.frame_pointer ||
		       ops[0].atom == DW_OP_breg0 + arch->registers.stack_pointer;
	return (int64_t)ops[0].number < 0 ||
	       dwarf_getlocation(dwarf_attr_integrate(function, DW_AT_frame_base, &attribute),
				 &base, &count) ||
	       !count || base[0].atom != DW_OP_call_frame_cfa;
}
