// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The variables that are visible at a place: by DWARF, or else by BTF and the calling convention.
 */
#include "lib/ctypes/btf_types.h"
#include "lib/dwarf/code.h"
#include "lib/dwarf/dwarf_index.h"
#include "lib/dwarf/dwarf_location.h"
#include "lib/dwarf/dwarf_passing.h"
#include "lib/dwarf/dwarf_types.h"
#include "lib/dwarf/go_variables.h"
#include "lib/elf/go_binary.h"
#include "lib/elf/loading.h"

#include <string.h>

static struct c_variable read_variable(const struct viewpoint *viewpoint, Dwarf_Die *die)
{
	struct binary *binary = viewpoint->binary;
	struct c_variable variable = {
		.name = dwarf_diename(die) ?: "",
		.type = dwarf_type_of(binary, die),
		.type_name = dwarf_spell_type_of(binary->arena, die),
		.binary = binary,
		.is_parameter = dwarf_tag(die) == DW_TAG_formal_parameter,
		.die = die_id(binary->dwarf, die),
	};

	dwarf_locate(viewpoint, die, &variable);
	return variable;
}

/*
 * Adds the scope's children that have the tag. A concrete instance of a function may list its
 * variables in any order, or leave some out, so its abstract origin gives the list.
 */
static void add_scope(const struct viewpoint *viewpoint, Dwarf_Die *scope, int tag,
		      c_variable_list *variables)
{
	const uint32_t first = variables->count;
	Dwarf_Attribute attribute;
	Dwarf_Die origin;

	if (dwarf_formref_die(dwarf_attr(scope, DW_AT_abstract_origin, &attribute), &origin))
		FOR_EACH_CHILD(child, &origin)
			if (dwarf_tag(&child) == tag && !dwarf_hasattr(&child, DW_AT_declaration))
				LIST_APPEND(viewpoint->binary->arena, *variables,
					    read_variable(viewpoint, &child));

	const uint32_t end = variables->count;

	FOR_EACH_CHILD(child, scope) {
		if (dwarf_tag(&child) != tag || die_flag(&child, DW_AT_declaration))
			continue;

		const struct c_variable variable = read_variable(viewpoint, &child);
		uint32_t same = first;

		while (same < end && strcmp(variables->items[same].name, variable.name) != 0)
			same++;
		if (same < end)
			variables->items[same] = variable;
		else
			LIST_APPEND(viewpoint->binary->arena, *variables, variable);
	}
}

/* Adds the locals of the scope, and then of each block in it that covers the viewpoint. */
static void add_locals(const struct viewpoint *viewpoint, Dwarf_Die *scope,
		       c_variable_list *variables, uint32_t depth)
{
	add_scope(viewpoint, scope, DW_TAG_variable, variables);
	FOR_EACH_CHILD(child, scope)
		if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < DEEPEST_DIE &&
		    dwarf_haspc(&child, viewpoint->address - viewpoint->binary->dwarf_bias) > 0)
			add_locals(viewpoint, &child, variables, depth + 1);
}

/* C passes a float as a double to a function that is defined with no prototype. */
static bool is_promoted(Dwarf_Die *function, const struct ctype *type)
{
	Dwarf_Die unit;
	const int language = dwarf_diecu(function, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;

	return type->is_float && type->size == sizeof(float) &&
	       (language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11) &&
	       !die_flag(function, DW_AT_prototyped);
}

/* Before the prologue, the parameters that it will store are still where the caller put them. */
static void place_before_prologue(const struct code_place *place, Dwarf_Die *function,
				  struct code_variables *variables)
{
	struct arena *arena = place->binary->arena;
	c_variable_list passed = variables->all;
	Dwarf_Die die;

	LIST_UNSHARE(arena, passed);
	place->binary->arch->abi.place_parameters(arena, passed, variables->result.type,
						  dwarf_call_convention(function));
	for (uint32_t i = 0; i < passed.count; i++) {
		if (is_promoted(function, passed.items[i].type)) {
			passed.items[i].pieces.count = 0;
			passed.items[i].problem =
				"is a double until the prologue, since the function has no prototype";
		}
		if (die_by_id(place->binary, passed.items[i].die, &die) &&
		    dwarf_needs_prologue(place->binary->arch, function, &die))
			variables->all.items[i] = passed.items[i];
	}
}

static void read_dwarf(const struct code_place *place, Dwarf_Die *function, Dwarf_Die *outer,
		       struct code_variables *variables)
{
	struct binary *binary = place->binary;
	const struct viewpoint viewpoint = { binary, place->address, outer,
					     code_outer_start(place) == place->address };

	variables->result.type = dwarf_type_of(binary, function);
	variables->result.type_name = dwarf_spell_type_of(binary->arena, function);
	add_scope(&viewpoint, function, DW_TAG_formal_parameter, &variables->all);
	if (place->at_entry && !binary_has_go_at(binary, place->address))
		place_before_prologue(place, function, variables);
	add_locals(&viewpoint, function, &variables->all, 0);
}

/*
 * BTF is asked by the symbol's exact name, since a clone such as f.isra.0 does not take f's
 * arguments.
 */
static bool read_btf(const struct code_place *place, struct code_variables *variables)
{
	struct binary *binary = place->binary;
	struct ctype_source *types = place->at_entry ? binary_btf(binary) : NULL;
	const symbol_list symbols = binary_symbols(binary);

	for (const struct symbol *symbol = types ? binary_symbol_before(binary, place->address) :
						   NULL;
	     symbol && symbol < symbols.items + symbols.count && symbol->address == place->address;
	     symbol++) {
		if (btf_read_function(types, symbol->name, &variables->all, &variables->result)) {
			binary->arch->abi.place_parameters(binary->arena, variables->all,
							   variables->result.type, CONVENTION_C);
			return true;
		}
	}
	return false;
}

static void lose_kernel_vectors(struct arena *arena, struct code_variables *variables)
{
	const struct lost_vectors all = {
		UINT32_MAX, UINT32_MAX,
		"is in a vector register, which Spile reads only in programs"
	};

	for (uint32_t i = 0; i < variables->all.count; i++)
		c_variable_lose_vectors(arena, &variables->all.items[i], &all);
	c_variable_lose_vectors(arena, &variables->result, &all);
}

struct code_variables code_variables_at(const struct code_place *place)
{
	struct binary *binary = place->binary;
	struct code_variables variables = { .result = { .type = ctype_long(),
							.type_name = "long" } };
	Dwarf_Die function, outer;
	const char *unit_problem = unit_problem_at(binary, place->address - binary->dwarf_bias);
	const bool has_dies = !unit_problem && die_by_id(binary, place->die, &function) &&
			      die_by_id(binary, place->outer, &outer);

	if (has_dies)
		read_dwarf(place, &function, &outer, &variables);
	else if (!read_btf(place, &variables))
		variables.problem = unit_problem ?:
					    binary_has_dwarf(binary) ?
					    "no debuginfo describes this code" :
					    binary->dwarf_problem;
	if (variables.result.type->kind != CTYPE_VOID) {
		variables.result.name = "return";
		variables.result.binary = binary;
		binary->arch->abi.place_result(binary->arena, &variables.result,
					       has_dies ? dwarf_call_convention(&function) :
							  CONVENTION_C);
	}
	go_place_variables(place, &variables);
	if (binary->kind != BINARY_USER)
		lose_kernel_vectors(binary->arena, &variables);
	return variables;
}

static uint64_t unit_of(struct binary *binary, uint64_t id)
{
	Dwarf_Die die, unit;

	return die_by_id(binary, id, &die) && dwarf_diecu(&die, &unit, NULL, NULL) ?
		       die_id(binary->dwarf, &unit) :
		       0;
}

/* How well a row fits what code_find_global() wants. Higher is better, and 0 is no match. */
static size_t rank_global(struct binary *binary, const struct index_row *row, const char *file,
			  uint64_t unit)
{
	const char *path = dwarf_index_text(binary, row->file);

	if (row->kind != INDEX_VARIABLE || !file_matches(file, path))
		return 0;
	if (file)
		return SIZE_MAX - strlen(path);
	if (!unit)
		return 1U + row->is_external;
	return unit_of(binary, row->die) == unit ? 2 : row->is_external;
}

static bool find_defined(struct binary *binary, const char *name, const char *file, uint64_t unit,
			 struct c_variable *found)
{
	const struct index_rows rows = binary_has_dwarf(binary) ?
					       dwarf_index_find(binary, name, strlen(name) + 1) :
					       (struct index_rows){ 0 };
	size_t best_rank = 0;
	uint64_t best = 0;
	Dwarf_Die die;

	for (uint32_t i = 0; i < rows.count; i++) {
		const size_t rank = rank_global(binary, &rows.items[i], file, unit);

		if (rank > best_rank) {
			best_rank = rank;
			best = rows.items[i].die;
		}
	}
	if (die_by_id(binary, best, &die))
		*found = read_variable(&(struct viewpoint){ .binary = binary }, &die);
	return best;
}

/* Takes the type from a declaration in the unit, and the address from the symbol. */
static bool find_declared(struct binary *binary, const struct symbol *symbol, uint64_t unit_id,
			  struct c_variable *found)
{
	Dwarf_Die unit;

	if (!die_by_id(binary, unit_id, &unit))
		return false;
	FOR_EACH_CHILD(child, &unit) {
		if (dwarf_tag(&child) != DW_TAG_variable ||
		    g_strcmp0(dwarf_diename(&child), symbol->name))
			continue;
		*found = read_variable(&(struct viewpoint){ .binary = binary }, &child);
		found->problem = NULL;
		found->pieces = whole_in(
			binary->arena,
			formula_leaf(binary->arena, FORMULA_ADDRESS, (int64_t)symbol->address),
			true);
		return true;
	}
	return false;
}

/*
 * A symbol gives no type, so a script can only take the variable's address. The exception is errno,
 * which C defines to be an int.
 */
static bool find_thread_local_symbol(struct binary *binary, const char *name,
				     struct c_variable *found)
{
	struct arena *arena = binary->arena;
	struct symbol symbol;

	if (!binary_find_tls_symbol(binary, name, &symbol))
		return false;

	struct ctype *type = ctype_integer(arena, symbol.size, true);

	if (strcmp(name, "errno") != 0) {
		type = ARENA_NEW(arena, struct ctype);
		*type = (struct ctype){ CTYPE_OTHER, "a variable with no debuginfo",
					.size = symbol.size };
	}
	*found = (struct c_variable){
		arena_strdup(arena, name), type, type->name, binary,
		.pieces = whole_in(arena,
				   formula_plus(arena, formula_leaf(arena, FORMULA_TLS_BLOCK, 0),
						(int64_t)symbol.address),
				   true)
	};
	return true;
}

/*
 * A global that the linker made, such as jiffies, has only a symbol. Its type is that of its
 * declaration, or of another symbol at the same address.
 */
bool code_find_global(struct binary *binary, const char *name, const char *file,
		      const struct code_place *from, struct c_variable *found)
{
	const uint64_t unit = from && from->binary == binary ? unit_of(binary, from->outer) : 0;

	if (find_defined(binary, name, file, unit, found))
		return true;

	const struct symbol *symbol =
		binary_has_dwarf(binary) ? binary_find_symbol(binary, name) : NULL;

	if (!symbol)
		return !file && !binary_has_dwarf(binary) &&
		       find_thread_local_symbol(binary, name, found);
	if (symbol->is_code || !symbol->is_global)
		return false;
	if (find_declared(binary, symbol, unit, found))
		return true;

	const symbol_list symbols = binary_symbols(binary);

	for (const struct symbol *alias = binary_symbol_before(binary, symbol->address);
	     alias < symbols.items + symbols.count && alias->address == symbol->address; alias++)
		if (find_defined(binary, alias->name, NULL, 0, found))
			return true;
	return false;
}
