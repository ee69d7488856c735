// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Follows Go's "internal ABI specification". A value is split into its scalar parts, each of which
 * takes the next integer or vector register. If they do not all fit, the whole value goes on the
 * stack. Results start again from the first registers. The older ABI0, which assembly still uses,
 * is the same with no registers at all.
 *
 * The caller's frame has the parameters that are on the stack, then such results, and then room to
 * spill the parameters that are in registers. The program's table gives the size of all that. DWARF
 * may leave out a parameter named _, so the places are used only if they add up to that size.
 */
#include "lib/dwarf/go_variables.h"

#include "lib/dwarf/die.h"
#include "lib/elf/go_binary.h"

#include <string.h>

enum {
	WORD = sizeof(uint64_t),
	MOST_PARTS =
		1000 /* visited within one value, since a damaged file's types can have loops */
};

struct allocation {
	struct arena *arena;
	const struct arch *arch;
	bool has_registers;
	uint32_t integers_used, vectors_used;
	const struct formula *stack; /* the address of the first argument on the stack */
	uint64_t stack_used, spill_used;
};

/* One value, while its parts are given registers. */
struct assignment {
	struct allocation registers;
	piece_list pieces;
	uint64_t bits_placed, alignment;
	uint32_t part_count;
	bool fits;
};

static uint64_t round_up(uint64_t number, uint64_t unit)
{
	return (number + unit - 1) / unit * unit;
}

static void assign_scalar(struct assignment *value, uint64_t first_bit, uint64_t size,
			  bool is_float)
{
	struct allocation *registers = &value->registers;
	const struct arch_go *go = &registers->arch->go;
	struct arena *arena = registers->arena;

	value->alignment = MAX(value->alignment, MIN(size, WORD));
	value->fits &= size && size <= WORD && first_bit >= value->bits_placed &&
		       (is_float ? registers->vectors_used < go->vector_count :
				   registers->integers_used < go->integer_count);
	if (!value->fits)
		return;
	if (first_bit > value->bits_placed)
		LIST_APPEND(arena, value->pieces,
			    ((struct piece){ .bits = first_bit - value->bits_placed }));

	const struct formula *formula =
		is_float ? formula_vector_word(arena, registers->vectors_used++, 0) :
			   formula_leaf(arena, FORMULA_REGISTER,
					go->integers[registers->integers_used++]);

	LIST_APPEND(arena, value->pieces, ((struct piece){ 8 * size, formula, false }));
	value->bits_placed = first_bit + 8 * size;
}

static void assign_parts(struct assignment *value, struct ctype *type, uint64_t first_bit)
{
	if (++value->part_count > MOST_PARTS) {
		value->fits = false;
	} else if (type->kind == CTYPE_RECORD) {
		const ctype_member_list members = ctype_members(type);

		LIST_FOR_EACH(member, members)
			assign_parts(value, member.type, first_bit + member.bit_offset);
	} else if (type->kind == CTYPE_ARRAY) {
		/* An index cannot choose among registers. */
		value->fits &= type->size <= ctype_target(type)->size;
		if (type->size)
			assign_parts(value, ctype_target(type), first_bit);
	} else if (type->is_complex) {
		assign_scalar(value, first_bit, type->size / 2, true);
		assign_scalar(value, first_bit + 4 * type->size, type->size / 2, true);
	} else {
		assign_scalar(value, first_bit, type->size, type->is_float);
	}
}

static void place_value(struct allocation *allocation, struct c_variable *variable)
{
	struct assignment value = { *allocation, .alignment = 1,
				    .fits = allocation->has_registers && variable->type->size };

	assign_parts(&value, variable->type, 0);
	variable->problem = NULL;
	if (value.fits) {
		*allocation = value.registers;
		allocation->spill_used =
			round_up(allocation->spill_used, value.alignment) + variable->type->size;
		variable->pieces = value.pieces;
		return;
	}
	allocation->stack_used = round_up(allocation->stack_used, value.alignment);
	variable->pieces = whole_in(
		allocation->arena,
		formula_plus(allocation->arena, allocation->stack, (int64_t)allocation->stack_used),
		true);
	allocation->stack_used += variable->type->size;
}

/* Places the values from the first registers on, and after what is on the stack already. */
static void place_values(struct allocation *allocation, c_variable_list values)
{
	allocation->integers_used = allocation->vectors_used = 0;
	for (uint32_t i = 0; i < values.count; i++)
		place_value(allocation, &values.items[i]);
	allocation->stack_used = round_up(allocation->stack_used, WORD);
}

/* A return probe sees the stack pointer as it is in the caller. */
static void place_results(struct allocation *allocation, c_variable_list results)
{
	allocation->stack = formula_leaf(allocation->arena, FORMULA_REGISTER,
					 allocation->arch->registers.stack_pointer);
	place_values(allocation, results);
}

/* Go 1.17 brought in the registers, but kept the table format of 1.16. */
static bool uses_registers(struct binary *binary, const struct go_function *function)
{
	const enum go_format format = go_table_format(binary_go_table(binary));
	const struct symbol *symbol = binary_symbol_before(binary, function->start);

	if (symbol && g_str_has_suffix(symbol->name, ".abi0"))
		return false;
	return format > GO_FORMAT_1_16 ||
	       (format == GO_FORMAT_1_16 && (binary_find_symbol(binary, "runtime.spillArgs") ||
					     binary_find_symbol(binary, "runtime.spillArgs.abi0")));
}

static struct c_variable *find_named(c_variable_list variables, const char *name)
{
	for (uint32_t i = 0; i < variables.count; i++)
		if (!strcmp(variables.items[i].name, name))
			return &variables.items[i];
	return NULL;
}

/* Lists the parameters or the results in the order of the function's own DIE. */
static c_variable_list list_declared(struct arena *arena, Dwarf_Die *function, c_variable_list all,
				     bool wants_results)
{
	c_variable_list declared = { 0 };

	FOR_EACH_CHILD(child, function) {
		const struct c_variable *variable =
			dwarf_tag(&child) == DW_TAG_formal_parameter &&
					die_flag(&child, DW_AT_variable_parameter) ==
						wants_results ?
				find_named(all, dwarf_diename(&child) ?: "") :
				NULL;

		/* Some releases list a result twice. */
		if (variable && !find_named(declared, variable->name))
			LIST_APPEND(arena, declared, *variable);
	}
	return declared;
}

/*
 * A generic function takes a dictionary of its types, which DWARF does not list. That comes first,
 * but from Go 1.20 on it follows a method's receiver.
 */
static void add_dictionary(struct binary *binary, const char *function, c_variable_list *parameters)
{
	const char *arguments_end = strrchr(function, ']');
	const bool is_closure = arguments_end && strstr(arguments_end, ".func");

	if (!strstr(function, "[go.shape.") || !arguments_end || is_closure ||
	    find_named(*parameters, ".dict"))
		return;

	const uint32_t at = parameters->count && arguments_end[1] &&
			    go_table_format(binary_go_table(binary)) >= GO_FORMAT_1_20;
	const struct c_variable dictionary = { .name = ".dict", .type = ctype_long() };

	LIST_APPEND(binary->arena, *parameters, dictionary);
	memmove(parameters->items + at + 1, parameters->items + at,
		(parameters->count - 1 - at) * sizeof(dictionary));
	parameters->items[at] = dictionary;
}

/* The piece of a variable that has just one, or NULL. */
static const struct piece *only_piece(const struct c_variable *variable)
{
	return variable && !variable->problem && variable->pieces.count == 1 &&
			       variable->pieces.items->formula ?
		       variable->pieces.items :
		       NULL;
}

/* Gives the register that a formula adds constants to, or -1 if it is of another form. */
static int64_t split_sum(const struct formula *formula, int64_t *offset)
{
	for (; formula->kind == FORMULA_OPERATION && !strcmp(formula->operation, "+") &&
	       formula->right->kind == FORMULA_CONSTANT;
	     formula = formula->left)
		*offset += formula->right->number;
	return formula->kind == FORMULA_REGISTER ? formula->number : -1;
}

static bool pieces_disagree(const struct piece *a, const struct piece *b)
{
	int64_t a_offset = 0, b_offset = 0;
	const int64_t a_register = split_sum(a->formula, &a_offset),
		      b_register = split_sum(b->formula, &b_offset);

	return a->in_memory == b->in_memory && a_register >= 0 && b_register >= 0 &&
	       (a_register != b_register || a_offset != b_offset);
}

/* A small parameter that DWARF leaves out moves the others, and yet may not change the size. */
static bool agrees_with_dwarf(c_variable_list placed, c_variable_list described)
{
	LIST_FOR_EACH(parameter, placed) {
		const struct piece *own = only_piece(&parameter),
				   *given = only_piece(find_named(described, parameter.name));

		if (own && given && pieces_disagree(own, given))
			return false;
	}
	return true;
}

/* Without the parameters, a result on the stack is found only in ABI0, where results come last. */
static void place_results_alone(struct allocation allocation, c_variable_list results,
				uint32_t arguments_size)
{
	allocation.stack_used = 0;
	place_results(&allocation, results);
	allocation.stack_used = round_up(arguments_size, WORD) - allocation.stack_used;
	place_results(&allocation, results);
	for (uint32_t i = 0; allocation.has_registers && i < results.count; i++) {
		if (results.items[i].pieces.items[0].in_memory) {
			results.items[i].pieces.count = 0;
			results.items[i].problem =
				"cannot be found, since the debuginfo leaves out a parameter";
		}
	}
}

/*
 * The first result is $return, and the others $return2 and on. Each keeps its own name too. Without
 * `has_all`, nothing says which is first.
 */
static void offer_results(struct binary *binary, c_variable_list results, bool has_all,
			  struct code_variables *variables)
{
	struct arena *arena = binary->arena;

	for (uint32_t i = 0; i < results.count; i++) {
		struct c_variable result = results.items[i];

		result.is_parameter = false;
		result.die = 0;
		if (result.name[0] != '~')
			LIST_APPEND(arena, variables->named_results, result);
		result.name = i ? arena_printf(arena, "return%u", i + 1) : "return";
		if (!i)
			variables->result = result;
		else if (has_all)
			LIST_APPEND(arena, variables->later_results, result);
	}
	if (!has_all)
		variables->result = (struct c_variable){
			"return", ctype_long(), "long", binary,
			.problem =
				"is not described by Go 1.17; returnval() gives a first result of one word"
		};
}

static void place_described(const struct code_place *place, Dwarf_Die *die,
			    const struct go_function *function, struct code_variables *variables)
{
	struct binary *binary = place->binary;
	struct arena *arena = binary->arena;
	c_variable_list parameters = list_declared(arena, die, variables->all, false), kept = { 0 };
	const c_variable_list results = list_declared(arena, die, variables->all, true);
	struct allocation allocation = { arena, binary->arch, uses_registers(binary, function),
					 .stack = arch_entry_cfa(binary->arch, arena) };

	add_dictionary(binary, dwarf_diename(die) ?: "", &parameters);
	place_values(&allocation, parameters);

	const uint64_t spill_size = round_up(allocation.spill_used, WORD);

	place_results(&allocation, results);

	const bool adds_up =
		allocation.stack_used + spill_size == round_up(function->arguments_size, WORD) &&
		agrees_with_dwarf(parameters, variables->all);

	if (!adds_up)
		place_results_alone(allocation, results, function->arguments_size);
	LIST_FOR_EACH(variable, variables->all) {
		const struct c_variable *placed = adds_up && variable.is_parameter ?
							  find_named(parameters, variable.name) :
							  NULL;

		if (!find_named(results, variable.name))
			LIST_APPEND(arena, kept, placed ? *placed : variable);
	}
	variables->all = kept;
	/* Go 1.17 leaves the results that are in registers out of its DWARF. */
	offer_results(binary, results,
		      !allocation.has_registers ||
			      go_table_format(binary_go_table(binary)) > GO_FORMAT_1_16,
		      variables);
}

void go_place_variables(const struct code_place *place, struct code_variables *variables)
{
	const struct go_table *table = place->at_entry ? binary_go_table(place->binary) : NULL;
	struct go_function function;
	Dwarf_Die die;

	if (!table || !go_function_at(table, place->address, &function))
		return;
	if (die_by_id(place->binary, place->die, &die)) {
		place_described(place, &die, &function, variables);
	} else if (!uses_registers(place->binary, &function)) {
		variables->result.pieces.count = 0;
		variables->result.problem =
			"is on the stack in Go's ABI0, and finding it needs DWARF";
	}
}
