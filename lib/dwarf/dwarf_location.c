// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A DWARF expression is a program for a stack machine, which a debugger runs on a stopped process.
 * A handler has no time for that, so the program is run here, once, on formulas in place of
 * numbers. DW_OP_breg pushes "that register plus an offset", DW_OP_deref wraps the top of the stack
 * in a load, and what is on top at the end is the location. This works because the probe's address
 * is known, and with it the entry of a location list, the frame base and the rule for the CFA.
 *
 * Branches (DW_OP_bra, DW_OP_skip) would need real values, and are refused like any unknown
 * operation. The first refusal is kept as the evaluator's problem and a constant is pushed in its
 * place, so no caller has to check for failure. DW_OP_piece ends a piece and starts the evaluator
 * afresh.
 *
 * DWARF 5 gives the stack's entries types. A formula that is a float or a double says so, and only
 * the operations of float_formulas.h take it.
 *
 * The file may be damaged, so the depth of the stack, the nesting of expressions and the growth of
 * a formula are all bounded.
 */
#include "lib/dwarf/dwarf_location.h"

#include "lib/ctypes/float_formulas.h"
#include "lib/dwarf/split_dwarf.h"

#include <elfutils/libdwfl.h>
#include <string.h>

enum {
	DEEPEST_STACK = 64,
	/* Each DW_OP_dup can double the size of the code that a formula becomes. */
	MOST_COPIES = 8,
};

static const char optimised_away[] = "is optimised away here";
static const char too_intricate[] = "has a location that Spile cannot work out";

struct evaluator {
	const struct viewpoint *viewpoint;
	struct arena *arena;
	/* The attribute that holds the expression, or NULL for one from call frame information. */
	Dwarf_Attribute *attribute;
	const struct formula *stack[DEEPEST_STACK];
	uint32_t depth, copies, nesting;
	bool is_value; /* the top of the stack is the piece itself, and not its address */
	/* Within DW_OP_entry_value, where registers mean their values at the entry. */
	bool in_entry_value;
	/* The result of the last DW_OP_convert to an integer, and the size of its type. */
	const struct formula *converted;
	uint64_t converted_size;
	bool converted_is_signed;
	const char *problem;
};

static const struct formula *constant(struct evaluator *evaluator, uint64_t number)
{
	return formula_leaf(evaluator->arena, FORMULA_CONSTANT, (int64_t)number);
}

static const struct formula *give_up(struct evaluator *evaluator, const char *problem)
{
	evaluator->problem = evaluator->problem ?: problem;
	return constant(evaluator, 0);
}

static void push(struct evaluator *evaluator, const struct formula *formula)
{
	if (evaluator->depth < DEEPEST_STACK)
		evaluator->stack[evaluator->depth++] = formula;
	else
		give_up(evaluator, too_intricate);
}

static const struct formula *pop(struct evaluator *evaluator)
{
	return evaluator->depth ? evaluator->stack[--evaluator->depth] :
				  give_up(evaluator, too_intricate);
}

/* Takes the result of a function that returns NULL for what it cannot do. */
static const struct formula *require(struct evaluator *evaluator, const struct formula *formula)
{
	return formula ?: give_up(evaluator, too_intricate);
}

static const struct formula *pop_integer(struct evaluator *evaluator)
{
	const struct formula *top = pop(evaluator);

	return require(evaluator, top->float_size ? NULL : top);
}

static void step(struct evaluator *evaluator, Dwarf_Op *op);

/* Runs a nested expression, such as the frame base, on a stack of its own. */
static const struct formula *evaluate_inner(struct evaluator *outer, Dwarf_Attribute *attribute,
					    Dwarf_Op *ops, size_t count, bool in_entry_value)
{
	struct evaluator evaluator = { outer->viewpoint, outer->arena, attribute,
				       .nesting = outer->nesting + 1,
				       .in_entry_value = in_entry_value };

	for (size_t i = 0; i < count && evaluator.nesting < 4; i++)
		step(&evaluator, &ops[i]);

	const struct formula *result = pop(&evaluator);

	return evaluator.problem ? give_up(outer, evaluator.problem) : result;
}

static const struct formula *canonical_frame_address(struct evaluator *evaluator)
{
	const struct viewpoint *viewpoint = evaluator->viewpoint;

	if (viewpoint->at_entry)
		return arch_entry_cfa(viewpoint->binary->arch, evaluator->arena);
	for (int source = 0; source < 2; source++) {
		Dwarf_Addr bias;
		Dwarf_CFI *rules = (source ? dwfl_module_dwarf_cfi :
					     dwfl_module_eh_cfi)(viewpoint->binary->module, &bias);
		g_autofree Dwarf_Frame *frame = NULL;
		Dwarf_Op *ops;
		size_t count;

		if (rules && !dwarf_cfi_addrframe(rules, viewpoint->address - bias, &frame) &&
		    !dwarf_frame_cfa(frame, &ops, &count) && count)
			return evaluate_inner(evaluator, NULL, ops, count, false);
	}
	return give_up(evaluator, "is in a frame that the file has no unwinding rules for");
}

/*
 * Go writes an expression as a DW_FORM_block1, which libdw refuses from DWARF 4 on. A short one has
 * the same bytes as a DW_FORM_exprloc.
 */
static bool find_location(Dwarf_Die *die, unsigned int name, Dwarf_Attribute *attribute)
{
	Dwarf_Block block;

	if (!dwarf_attr_integrate(die, name, attribute))
		return false;
	if (attribute->form == DW_FORM_block1 && !dwarf_formblock(attribute, &block) &&
	    block.length <= INT8_MAX)
		attribute->form = DW_FORM_exprloc;
	return true;
}

static const struct formula *frame_base(struct evaluator *evaluator)
{
	const struct viewpoint *viewpoint = evaluator->viewpoint;
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (!viewpoint->function ||
	    !find_location(viewpoint->function, DW_AT_frame_base, &attribute) ||
	    dwarf_getlocation_addr(&attribute, viewpoint->address - viewpoint->binary->dwarf_bias,
				   &ops, &count, 1) <= 0)
		return give_up(evaluator, optimised_away);
	return evaluate_inner(evaluator, &attribute, ops, count, false);
}

/*
 * Only the argument registers can be had as they were at the entry, where another probe saves them.
 */
static const struct formula *read_register(struct evaluator *evaluator, uint64_t number)
{
	const struct arch_registers *registers = &evaluator->viewpoint->binary->arch->registers;
	const uint64_t vector = number - registers->first_vector;
	const bool is_vector = vector < registers->vector_count;

	if (!is_vector && number >= registers->count)
		return give_up(evaluator,
			       arena_printf(evaluator->arena, "is in %s, which Spile cannot read",
					    registers->others));

	const struct formula *now =
		is_vector ? formula_vector_word(evaluator->arena, (uint32_t)vector, 0) :
			    formula_leaf(evaluator->arena, FORMULA_REGISTER, (int64_t)number);

	if (!evaluator->in_entry_value || evaluator->viewpoint->at_entry)
		return now;
	if (is_vector ? vector >= registers->vector_argument_count :
			!memchr(registers->arguments, (int)number, registers->argument_count))
		return give_up(evaluator, optimised_away);

	const struct formula formula = { is_vector ? FORMULA_ENTRY_VECTOR_WORD :
						     FORMULA_ENTRY_REGISTER,
					 now->number, .left = canonical_frame_address(evaluator) };

	return arena_copy(evaluator->arena, &formula, sizeof(formula));
}

static const struct formula *entry_value(struct evaluator *evaluator, Dwarf_Op *op)
{
	Dwarf_Attribute inner;
	Dwarf_Op *ops;
	size_t count;

	if (!evaluator->attribute || dwarf_getlocation_attr(evaluator->attribute, op, &inner) ||
	    dwarf_getlocation(&inner, &ops, &count) ||
	    (count != 1 && !evaluator->viewpoint->at_entry))
		return give_up(evaluator, optimised_away);
	return evaluate_inner(evaluator, &inner, ops, count, true);
}

static const struct formula *link_address(struct evaluator *evaluator, Dwarf_Op *op)
{
	Dwarf_Attribute indexed;
	Dwarf_Addr address = op->number;

	if (op->atom != DW_OP_addr &&
	    (!evaluator->attribute || dwarf_getlocation_attr(evaluator->attribute, op, &indexed) ||
	     dwarf_formaddr(&indexed, &address)))
		return give_up(evaluator, too_intricate);
	return formula_leaf(evaluator->arena, FORMULA_ADDRESS,
			    (int64_t)(address + evaluator->viewpoint->binary->dwarf_bias));
}

static const struct formula *literal_bytes(struct evaluator *evaluator, Dwarf_Block block)
{
	uint64_t number = 0;

	if (block.length > sizeof(number))
		return give_up(evaluator, too_intricate);
	memcpy(&number, block.data, block.length);
	return constant(evaluator, number);
}

/* The base type that a typed operation names. Its size is 0 if it cannot be read. */
struct base_type {
	uint64_t size;
	bool is_float, is_signed;
};

static struct base_type base_type_of(struct evaluator *evaluator, Dwarf_Op *op)
{
	Dwarf_Die type;

	if (!evaluator->attribute || dwarf_getlocation_die(evaluator->attribute, op, &type))
		return (struct base_type){ 0 };

	const uint64_t encoding = die_number(&type, DW_AT_encoding, 0),
		       size = die_number(&type, DW_AT_byte_size, 0);
	const bool is_usable = size <= sizeof(uint64_t) && encoding != DW_ATE_complex_float &&
			       encoding != DW_ATE_decimal_float;

	return (struct base_type){ is_usable ? size : 0, encoding == DW_ATE_float,
				   encoding == DW_ATE_signed || encoding == DW_ATE_signed_char };
}

/* Truncates to the size of an integer type, and then extends by its sign. */
static const struct formula *fit_integer(struct evaluator *evaluator, const struct formula *value,
					 struct base_type type)
{
	const struct formula *unused_bits = constant(evaluator, 64 - 8 * type.size);

	evaluator->converted_size = type.size;
	evaluator->converted_is_signed = type.is_signed;
	evaluator->converted = formula_operation(
		evaluator->arena, formula_operation(evaluator->arena, value, "<<", unused_bits),
		type.is_signed ? ">>" : ">>>", unused_bits);
	return evaluator->converted;
}

/* An integer goes by way of a signed one and a double, which must not change how it is rounded. */
static bool can_become_float(const struct evaluator *evaluator, const struct formula *value,
			     uint64_t size)
{
	return value->float_size || (value == evaluator->converted &&
				     (evaluator->converted_size < sizeof(uint64_t) ||
				      (evaluator->converted_is_signed && size == sizeof(double))));
}

/* DW_OP_convert. It returns NULL for what it cannot do, as the next two do. */
static const struct formula *convert(struct evaluator *evaluator, Dwarf_Op *op,
				     const struct formula *value)
{
	if (!op->number)
		return value->float_size ? NULL : value;

	const struct base_type type = base_type_of(evaluator, op);

	if (type.is_float)
		return can_become_float(evaluator, value, type.size) ?
			       float_convert(evaluator->arena, value, type.size) :
			       NULL;
	return type.size && !value->float_size ? fit_integer(evaluator, value, type) : NULL;
}

/* Gives bits the floating-point type that the operation names. */
static const struct formula *as_float(struct evaluator *evaluator, Dwarf_Op *op,
				      const struct formula *bits)
{
	const struct base_type type = base_type_of(evaluator, op);

	return type.is_float && type.size ? float_reinterpret(evaluator->arena, bits, type.size) :
					    NULL;
}

static const struct formula *typed_constant(struct evaluator *evaluator, Dwarf_Op *op)
{
	Dwarf_Attribute bytes;
	Dwarf_Block block;

	return !evaluator->attribute || dwarf_getlocation_attr(evaluator->attribute, op, &bytes) ||
			       dwarf_formblock(&bytes, &block) ?
		       NULL :
		       as_float(evaluator, op, literal_bytes(evaluator, block));
}

static const struct formula *load(struct evaluator *evaluator, uint64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8 ?
		       formula_load(evaluator->arena, pop_integer(evaluator), (int64_t)size) :
		       give_up(evaluator, too_intricate);
}

static const struct formula *negate(struct evaluator *evaluator, const struct formula *value)
{
	return value->float_size ?
		       float_negate(evaluator->arena, value) :
		       formula_operation(evaluator->arena, constant(evaluator, 0), "-", value);
}

/* As compute(), for the operations on typed values. Returns NULL for any that it cannot do. */
static const struct formula *compute_typed(struct evaluator *evaluator, Dwarf_Op *op)
{
	switch (op->atom) {
	case DW_OP_convert:
	case DW_OP_GNU_convert:
		return convert(evaluator, op, pop(evaluator));
	case DW_OP_reinterpret:
	case DW_OP_GNU_reinterpret:
		return as_float(evaluator, op, pop(evaluator));
	case DW_OP_regval_type:
	case DW_OP_GNU_regval_type:
		return as_float(evaluator, op, read_register(evaluator, op->number));
	case DW_OP_deref_type:
	case DW_OP_GNU_deref_type:
		return as_float(evaluator, op, load(evaluator, op->number));
	case DW_OP_const_type:
	case DW_OP_GNU_const_type:
		return typed_constant(evaluator, op);
	case DW_OP_abs: {
		const struct formula *value = pop(evaluator);

		return value->float_size ? float_absolute(evaluator->arena, value) : NULL;
	}
	default:
		return NULL;
	}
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

/* Pops the operands of an operation that pushes one result, and returns that result. */
static const struct formula *compute(struct evaluator *evaluator, Dwarf_Op *op)
{
	struct arena *arena = evaluator->arena;
	Dwarf_Block block;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return constant(evaluator, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return constant(evaluator, op->number);
	case DW_OP_addr:
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return link_address(evaluator, op);
	case DW_OP_constx:
	case DW_OP_GNU_const_index: {
		uint64_t offset;

		return split_tls_offset(evaluator->viewpoint->binary, evaluator->attribute, op,
					&offset) ?
			       constant(evaluator, offset) :
			       give_up(evaluator, too_intricate);
	}
	case DW_OP_reg0 ... DW_OP_reg31:
	case DW_OP_regx:
		evaluator->is_value = true;
		return read_register(evaluator, op->atom == DW_OP_regx ?
							op->number :
							(uint64_t)op->atom - DW_OP_reg0);
	case DW_OP_breg0 ... DW_OP_breg31:
		return formula_plus(arena, read_register(evaluator, op->atom - DW_OP_breg0),
				    (int64_t)op->number);
	case DW_OP_bregx:
		return formula_plus(arena, read_register(evaluator, op->number),
				    (int64_t)op->number2);
	case DW_OP_fbreg:
		return formula_plus(arena, frame_base(evaluator), (int64_t)op->number);
	case DW_OP_call_frame_cfa:
		return canonical_frame_address(evaluator);
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		return entry_value(evaluator, op);
	case DW_OP_implicit_value:
		evaluator->is_value = true;
		return !evaluator->attribute || dwarf_getlocation_implicit_value(
							evaluator->attribute, op, &block) ?
			       give_up(evaluator, too_intricate) :
			       literal_bytes(evaluator, block);
	case DW_OP_stack_value:
		evaluator->is_value = true;
		return pop(evaluator);
	case DW_OP_deref:
		return load(evaluator, sizeof(uint64_t));
	case DW_OP_deref_size:
		return load(evaluator, op->number);
	case DW_OP_plus_uconst:
		return formula_plus(arena, pop_integer(evaluator), (int64_t)op->number);
	case DW_OP_neg:
		return negate(evaluator, pop(evaluator));
	case DW_OP_not:
		return formula_operation(arena, constant(evaluator, UINT64_MAX), "^",
					 pop_integer(evaluator));
	case DW_OP_form_tls_address:
	case DW_OP_GNU_push_tls_address:
		return formula_operation(arena, formula_leaf(arena, FORMULA_TLS_BLOCK, 0), "+",
					 pop_integer(evaluator));
	case DW_OP_dup:
	case DW_OP_over:
	case DW_OP_pick: {
		const uint64_t below = op->atom == DW_OP_pick ? op->number : op->atom == DW_OP_over;

		return below < evaluator->depth && evaluator->copies++ < MOST_COPIES ?
			       evaluator->stack[evaluator->depth - 1 - below] :
			       give_up(evaluator, too_intricate);
	}
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
	case DW_OP_GNU_parameter_ref:
		return give_up(evaluator, optimised_away);
	default:
		return require(evaluator, compute_typed(evaluator, op));
	}
}

static const struct formula *combine(struct evaluator *evaluator, const struct formula *left,
				     const char *operation, const struct formula *right)
{
	return left->float_size || right->float_size ?
		       require(evaluator,
			       float_arithmetic(evaluator->arena, left, operation, right)) :
		       formula_operation(evaluator->arena, left, operation, right);
}

static void step(struct evaluator *evaluator, Dwarf_Op *op)
{
	if (binary_operation(op->atom) || op->atom == DW_OP_swap) {
		const struct formula *right = pop(evaluator), *left = pop(evaluator);

		if (op->atom == DW_OP_swap)
			push(evaluator, right);
		push(evaluator,
		     op->atom == DW_OP_swap ?
			     left :
			     combine(evaluator, left, binary_operation(op->atom), right));
	} else if (op->atom == DW_OP_drop) {
		pop(evaluator);
	} else if (op->atom != DW_OP_nop && op->atom != DW_OP_GNU_uninit) {
		push(evaluator, compute(evaluator, op));
	}
}

/* A vector register is two words, and what is wider than those is left out. */
static void add_vector_pieces(struct arena *arena, const struct formula *low, uint64_t bits,
			      struct c_variable *variable)
{
	const struct formula *high = formula_leaf(arena, FORMULA_VECTOR_WORD, low->number + 1);

	LIST_APPEND(arena, variable->pieces, ((struct piece){ 64, low, false }));
	LIST_APPEND(arena, variable->pieces, ((struct piece){ MIN(bits - 64, 64), high, false }));
	if (bits > 128)
		LIST_APPEND(arena, variable->pieces, ((struct piece){ bits - 128, NULL, false }));
}

/*
 * Ends a piece, which starts `skipped` bits into its location. The variable keeps a problem only as
 * long as none of its pieces has been found.
 */
static void end_piece(struct evaluator *evaluator, uint64_t bits, uint64_t skipped,
		      struct c_variable *variable)
{
	const uint64_t width = bits ?: 8 * (variable->type ? variable->type->size : 0);

	if (skipped && (!evaluator->is_value || skipped >= 64 || bits > 64 - skipped))
		give_up(evaluator, too_intricate);

	const bool found = evaluator->depth && !evaluator->problem;
	const struct formula *formula = found ? pop(evaluator) : NULL;

	if (formula && skipped)
		formula = formula_operation(evaluator->arena, formula, ">>>",
					    constant(evaluator, skipped));
	if (formula && formula->kind == FORMULA_VECTOR_WORD && evaluator->is_value && width > 64)
		add_vector_pieces(evaluator->arena, formula, width, variable);
	else
		LIST_APPEND(evaluator->arena, variable->pieces,
			    ((struct piece){ bits, formula, !evaluator->is_value }));
	if (found)
		variable->problem = NULL;
	else if (variable->problem && evaluator->problem)
		variable->problem = evaluator->problem;
	*evaluator = (struct evaluator){ evaluator->viewpoint, evaluator->arena,
					 .attribute = evaluator->attribute };
}

static void run(struct evaluator *evaluator, Dwarf_Op *ops, size_t count,
		struct c_variable *variable)
{
	for (size_t i = 0; i < count; i++) {
		if (ops[i].atom == DW_OP_piece && ops[i].number)
			end_piece(evaluator, 8 * ops[i].number, 0, variable);
		else if (ops[i].atom == DW_OP_bit_piece && ops[i].number)
			end_piece(evaluator, ops[i].number, ops[i].number2, variable);
		else
			step(evaluator, &ops[i]);
	}
	if (!variable->pieces.count)
		end_piece(evaluator, 0, 0, variable);
}

static const struct formula *constant_value(struct evaluator *evaluator)
{
	Dwarf_Block block;
	Dwarf_Word number;

	if (!dwarf_formudata(evaluator->attribute, &number))
		return constant(evaluator, number);
	return dwarf_formblock(evaluator->attribute, &block) ? give_up(evaluator, too_intricate) :
							       literal_bytes(evaluator, block);
}

void dwarf_locate(const struct viewpoint *viewpoint, Dwarf_Die *die, struct c_variable *variable)
{
	Dwarf_Attribute attribute;
	struct evaluator evaluator = { viewpoint, viewpoint->binary->arena,
				       .attribute = &attribute };
	/* gcc starts the locations of a kernel function's parameters after its preamble. */
	const uint64_t reach = viewpoint->at_entry && viewpoint->binary->kind != BINARY_USER ?
				       viewpoint->binary->arch->kernel.longest_preamble :
				       0;
	Dwarf_Op *ops = NULL;
	size_t count = 0;

	variable->problem = optimised_away;
	if (dwarf_attr_integrate(die, DW_AT_const_value, &attribute)) {
		evaluator.is_value = true;
		push(&evaluator, constant_value(&evaluator));
	} else if (find_location(die, DW_AT_location, &attribute)) {
		for (uint64_t ahead = 0; ahead <= reach && (!ahead || variable->is_parameter);
		     ahead++)
			if (dwarf_getlocation_addr(&attribute,
						   viewpoint->address -
							   viewpoint->binary->dwarf_bias + ahead,
						   &ops, &count, 1) > 0)
				break;
	}
	run(&evaluator, ops, ops ? count : 0, variable);
	if (variable->problem)
		variable->pieces.count = 0;
}

bool dwarf_needs_prologue(const struct arch *arch, Dwarf_Die *function, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops, *base;
	size_t count;

	/* A location list says for itself where each location holds. */
	if (dwarf_getlocation(dwarf_attr(die, DW_AT_location, &attribute), &ops, &count) || !count)
		return false;
	if (ops[0].atom != DW_OP_fbreg)
		return ops[0].atom == DW_OP_breg0 + arch->registers.frame_pointer ||
		       ops[0].atom == DW_OP_breg0 + arch->registers.stack_pointer;
	return (int64_t)ops[0].number < 0 ||
	       dwarf_getlocation(dwarf_attr_integrate(function, DW_AT_frame_base, &attribute),
				 &base, &count) ||
	       !count || base[0].atom != DW_OP_call_frame_cfa;
}
