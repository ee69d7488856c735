// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Knows the pieces of a function that a call reaches only through another piece: gcc's parts, and
 * the variants of the Itanium C++ ABI.
 */
#include "lib/dwarf/dwarf_index.h"
#include "lib/dwarf/entries.h"
#include "lib/elf/functions.h"

#include <libiberty/demangle.h>
#include <string.h>

/* A variant may hand its call to one of a lower rank. */
enum rank {
	RANK_BODY, /* an ordinary function, or the variant for a base object */
	RANK_COMPLETE, /* the constructor or the destructor of a complete object */
	RANK_DELETING, /* the destructor that frees its object too */
	RANK_THUNK, /* it adjusts `this` or the result */
};

bool is_split_part(struct binary *binary, uint64_t address)
{
	const struct symbol *symbol = binary_symbol_before(binary, address);

	return symbol && symbol->address == address && strstr(symbol->name, ".part.");
}

static bool is_thunk(const char *symbol)
{
	return g_str_has_prefix(symbol, "_ZT") && symbol[3] && strchr("hvc", symbol[3]);
}

/* Leaves out what follows the mangled name in a clone's symbol or a PLT stub's. */
static char *mangled_part(const char *symbol)
{
	const char *stub = strstr(symbol, "$plt");

	return g_strndup(symbol, stub ? (size_t)(stub - symbol) : strcspn(symbol, ".@"));
}

static enum rank rank_of(const char *symbol)
{
	if (!g_str_has_prefix(symbol, "_Z"))
		return RANK_BODY;
	if (is_thunk(symbol))
		return RANK_THUNK;
	if (!strstr(symbol, "C1") && !strstr(symbol, "D0") && !strstr(symbol, "D1"))
		return RANK_BODY;

	g_autofree char *name = mangled_part(symbol);

	if (is_gnu_v3_mangled_dtor(name) == gnu_v3_deleting_dtor)
		return RANK_DELETING;
	return is_gnu_v3_mangled_dtor(name) == gnu_v3_complete_object_dtor ||
			       is_gnu_v3_mangled_ctor(name) == gnu_v3_complete_object_ctor ?
		       RANK_COMPLETE :
		       RANK_BODY;
}

/* Returns a text that all the variants of a function share, to be freed, or NULL. */
static char *prototype_of(const char *symbol)
{
	static const char thunk_words[] = "thunk to ";
	g_autofree char *name = mangled_part(symbol);
	g_autofree char *text = demangle_signature(name);
	const char *words = text && is_thunk(name) ? strstr(text, thunk_words) : NULL;

	return g_strdup(words ? words + strlen(thunk_words) : text);
}

static bool are_variants(const char *one, const char *other)
{
	g_autofree char *prototype = prototype_of(one), *other_prototype = prototype_of(other);

	return prototype && !g_strcmp0(prototype, other_prototype);
}

static bool is_lower_variant(const char *lower, const char *upper)
{
	return rank_of(upper) != RANK_BODY && rank_of(lower) < rank_of(upper) &&
	       are_variants(lower, upper);
}

/* Variants that do the same are often one function, which then has the lowest of their ranks. */
static const char *symbol_at(struct binary *binary, uint64_t address)
{
	const symbol_list symbols = binary_symbols(binary);
	const char *lowest = "";

	for (uint32_t i = symbols_up_to(symbols, address);
	     i-- && symbols.items[i].address == address;)
		if (!*lowest || rank_of(symbols.items[i].name) <= rank_of(lowest))
			lowest = symbols.items[i].name;
	return lowest;
}

/* The scope's linkage name, or "". A variant with code of its own is best known by its symbol. */
static const char *symbol_of_scope(const struct body *body, uint32_t number)
{
	struct scope *scope = body_scope(body, number);
	Dwarf_Attribute attribute;

	if (!number)
		return symbol_at(body->binary,
				 die_entry_pc(&scope->die) + body->binary->dwarf_bias);
	return dwarf_formstring(dwarf_attr_integrate(&scope->die, DW_AT_linkage_name, &attribute)) ?:
		       "";
}

/* Whether the scope's code goes from its entry to this step with no branch, as no recursion can. */
static bool is_reached_straight(const struct body *body, uint32_t number, int32_t step)
{
	const int32_t entry = body_scope(body, number)->entry;

	for (int32_t i = MAX(entry, 0); i < step; i++)
		if (body->flow.steps[i].instruction.transfer == TRANSFER_BRANCH &&
		    body_is_inside(body, i, number))
			return false;
	return entry <= step;
}

/*
 * gcc does not say which variant it has inlined. But the call of one variant by another is made by
 * no statement, unlike a recursion. So the last marker before it is still that of the entry. That
 * alone is no proof, since gcc can lose the markers of a recursion that it inlines.
 */
static bool precedes_all_statements(const struct body *body, uint32_t number, int32_t step)
{
	const struct source_position declared = body_scope(body, number)->declared;
	bool is_at_start = false;

	for (uint32_t i = 0; i < body->statements->len && body_statement(body, i)->step <= step;
	     i++)
		is_at_start = same_position(body_statement(body, i)->position, declared);
	return is_at_start && is_reached_straight(body, number, step) &&
	       symbol_has_variants(symbol_of_scope(body, number));
}

/* The same test, for a variant that is inlined into another: their two markers are adjacent. */
static bool is_inlined_variant(const struct body *body, uint32_t number)
{
	const struct scope *scope = body_scope(body, number);

	if (!same_position(scope->declared, body_scope(body, scope->parent)->declared) ||
	    !symbol_has_variants(symbol_of_scope(body, scope->parent)) ||
	    !is_reached_straight(body, scope->parent, scope->entry))
		return false;
	for (uint32_t i = 1; i < body->statements->len; i++) {
		const struct statement_row *row = body_statement(body, i);

		if (row->step == scope->entry && same_position(row->position, scope->declared) &&
		    same_position(row[-1].position, scope->declared))
			return true;
	}
	return false;
}

bool scope_continues_parent(const struct body *body, uint32_t number)
{
	struct scope *scope = body_scope(body, number);
	struct scope *parent = body_scope(body, scope->parent);

	/*
	 * No statement calls a part, so gcc gives its call the position of the declaration. Two
	 * functions that one macro defines share that position too.
	 */
	if (same_position(scope->declared, body_call_position(body, number)) &&
	    (same_position(scope->declared, parent->declared) ?
		     !g_strcmp0(dwarf_diename(&scope->die), dwarf_diename(&parent->die)) :
		     scope->declared.column != 0))
		return true;
	if (is_inlined_variant(body, number))
		return true;
	/* A thunk has no variables, so the entry is left to what is inlined into it. */
	return !is_thunk(symbol_of_scope(body, scope->parent)) &&
	       is_lower_variant(symbol_of_scope(body, number),
				symbol_of_scope(body, scope->parent));
}

/* The symbol of the function or the PLT stub that the step calls or leaves by, or "". */
static const char *callee_of(struct binary *binary, const struct step *step)
{
	const uint64_t target = step->jump == NO_STEP ? step->instruction.target : 0;
	const struct symbol *callee = target ? binary_function_at(binary, target) : NULL;

	if (!callee || callee->address != target || is_split_part(binary, target))
		return "";
	return *symbol_at(binary, target) ? symbol_at(binary, target) : callee->name;
}

static bool step_forwards(const struct body *body, uint32_t number, int32_t step,
			  const char *symbol)
{
	const char *callee = callee_of(body->binary, &body->flow.steps[step]);

	return *callee &&
	       (is_lower_variant(callee, symbol) ||
		(precedes_all_statements(body, number, step) && are_variants(callee, symbol)));
}

bool scope_forwards(const struct body *body, uint32_t number)
{
	const char *symbol = symbol_of_scope(body, number);

	if (!is_thunk(symbol) && !symbol_has_variants(symbol))
		return false;
	for (uint32_t i = 0; i < body->flow.count; i++)
		if (body->attributions[i].scope == number &&
		    step_forwards(body, number, (int32_t)i, symbol))
			return true;
	for (uint32_t i = number + 1; i < body_scope(body, number)->end;
	     i = body_scope(body, i)->end)
		if (is_thunk(symbol) ? is_lower_variant(symbol_of_scope(body, i), symbol) :
				       scope_continues_parent(body, i) && scope_forwards(body, i))
			return true;
	return false;
}

bool symbol_forwards(struct binary *binary, const struct flow *flow, uint64_t address)
{
	const char *symbol = symbol_at(binary, address);

	for (uint32_t i = 0; rank_of(symbol) != RANK_BODY && i < flow->count; i++)
		if (is_lower_variant(callee_of(binary, &flow->steps[i]), symbol))
			return true;
	return false;
}

/* Maps the prototype of each function that has a mangled symbol to its place. */
static GHashTable *map_prototypes(place_list functions)
{
	GHashTable *places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (struct code_place *place = functions.items; place < functions.items + functions.count;
	     place++) {
		const char *symbol =
			place->at_entry ? symbol_at(place->binary, place->address) : "";
		char *prototype = g_str_has_prefix(symbol, "_ZN") ? prototype_of(symbol) : NULL;

		if (prototype)
			g_hash_table_replace(places, prototype, place);
	}
	return places;
}

place_list find_thunks(place_list functions)
{
	g_autoptr(GHashTable) places = map_prototypes(functions);
	place_list thunks = { 0 };

	if (!g_hash_table_size(places))
		return thunks;

	struct binary *binary = functions.items->binary;
	const symbol_list symbols = binary_symbols(binary);

	LIST_FOR_EACH(symbol, symbols) {
		g_autofree char *prototype =
			is_thunk(symbol.name) && !strstr(symbol.name, ".cold") ?
				prototype_of(symbol.name) :
				NULL;
		const struct code_place *function =
			prototype ? g_hash_table_lookup(places, prototype) : NULL;

		if (!function)
			continue;

		struct code_place thunk = *function;

		thunk.address = symbol.address;
		thunk.die = thunk.outer =
			function->die ? code_place_at(binary, symbol.address).die : 0;
		thunk.described = arena_copy(binary->arena, function, sizeof(*function));
		LIST_APPEND(binary->arena, thunks, thunk);
	}
	return thunks;
}

/*
 * Whether the symbol is that of a function with a body of its own in the source, unlike an alias.
 */
static bool has_own_definition(struct binary *binary, const struct symbol *symbol)
{
	g_autofree char *name = mangled_part(symbol->name);
	const struct index_rows rows = binary_has_dwarf(binary) ?
					       dwarf_index_find(binary, name, strlen(name) + 1) :
					       (struct index_rows){ 0 };

	for (const struct index_row *row = rows.items; row < rows.items + rows.count; row++)
		if (row->kind == INDEX_CODELESS ||
		    (row->kind == INDEX_FUNCTION && row->address == symbol->address))
			return true;
	return is_mangled(name);
}

const char *name_folded_functions(struct binary *binary, uint64_t address)
{
	const symbol_list symbols = binary_symbols(binary);
	g_autofree char *first = NULL;

	for (uint32_t i = symbols_up_to(symbols, address);
	     i-- && symbols.items[i].address == address;) {
		const struct symbol *symbol = &symbols.items[i];

		if (!symbol->is_code || !has_own_definition(binary, symbol))
			continue;

		g_autofree char *name = prototype_of(symbol->name) ?: mangled_part(symbol->name);

		if (first && strcmp(first, name) != 0)
			return arena_printf(binary->arena, "'%s' and '%s'", name, first);
		if (!first)
			first = g_steal_pointer(&name);
	}
	return NULL;
}
