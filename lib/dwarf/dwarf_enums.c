// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/dwarf/dwarf_enums.h"

#include "lib/base/failure.h"
#include "lib/ctypes/btf_types.h"
#include "lib/dwarf/dwarf_types.h"
#include "lib/dwarf/split_dwarf.h"

#include <inttypes.h>
#include <string.h>

/* One meaning of a name: an enumerator, or an enumeration. */
struct meaning {
	const char *scope; /* the namespaces and classes around the enumeration, such as "std::" */
	const char *enumeration; /* its name, or "" */
	const char *enumerator; /* NULL if the enumeration itself is meant */
	bool is_scoped; /* it is an enum class */
	int64_t value; /* an enumerator's value, or an enumeration's die_id() */
};

typedef LIST(struct meaning) meaning_list;

/*
 * Gathers meanings by their last name. The index leaves enumerators out, since a kernel's units
 * repeat millions of them, and few scripts ask for one.
 */
struct collector {
	struct binary *binary;
	const char *only; /* the one name that is wanted, or NULL for all */
	GHashTable *meanings; /* a meaning_list for each name */
	GHashTable *imported; /* the partial units that have been read */
};

/* What a binary keeps between searches. */
struct dwarf_enums {
	GHashTable *everywhere; /* the meanings of all names in all units, or NULL until needed */
	GHashTable *in_unit; /* a meaning_list for each "UNIT-ID NAME" that was asked for */
};

static void add_meaning(struct collector *collector, struct meaning meaning)
{
	struct arena *arena = collector->binary->arena;
	const char *name = meaning.enumerator ?: meaning.enumeration;
	meaning_list *known = g_hash_table_lookup(collector->meanings, name);

	if (!known) {
		known = ARENA_NEW(arena, meaning_list);
		g_hash_table_insert(collector->meanings, arena_strdup(arena, name), known);
	}
	LIST_FOR_EACH(other, *known)
		if (other.value == meaning.value && !other.enumerator == !meaning.enumerator &&
		    !strcmp(other.enumeration, meaning.enumeration) &&
		    !strcmp(other.scope, meaning.scope))
			return;
	meaning.scope = arena_strdup(arena, meaning.scope);
	LIST_APPEND(arena, *known, meaning);
}

static void collect_enumeration(struct collector *collector, Dwarf_Die *die, const char *scope)
{
	struct meaning meaning = { scope, dwarf_diename(die) ?: "",
				   .is_scoped = die_flag(die, DW_AT_enum_class) };

	if (!g_strcmp0(collector->only, meaning.enumeration) && dwarf_haschildren(die)) {
		meaning.value = (int64_t)die_id(collector->binary->dwarf, die);
		add_meaning(collector, meaning);
	}
	FOR_EACH_CHILD(child, die) {
		meaning.enumerator = dwarf_diename(&child);
		if (meaning.enumerator &&
		    (!collector->only || !strcmp(collector->only, meaning.enumerator)) &&
		    dwarf_enumerator_value(die, &child, &meaning.value))
			add_meaning(collector, meaning);
	}
}

static void collect(struct collector *collector, Dwarf_Die *parent, const char *scope,
		    uint32_t depth);

static void collect_die(struct collector *collector, Dwarf_Die *die, const char *scope,
			uint32_t depth)
{
	const int tag = dwarf_tag(die);
	Dwarf_Die other;

	if (tag == DW_TAG_enumeration_type) {
		collect_enumeration(collector, die, scope);
	} else if (tag == DW_TAG_imported_unit) {
		if (die_follow(die, DW_AT_import, &other) &&
		    g_hash_table_add(collector->imported, other.addr))
			collect(collector, &other, scope, depth + 1);
	} else if ((tag == DW_TAG_namespace || tag == DW_TAG_structure_type ||
		    tag == DW_TAG_class_type || tag == DW_TAG_union_type) &&
		   dwarf_haschildren(die)) {
		const char *name = dwarf_diename(die);
		g_autofree char *inner = g_strconcat(scope, name, name ? "::" : NULL, NULL);

		collect(collector, die, inner, depth + 1);
	}
}

static void collect(struct collector *collector, Dwarf_Die *parent, const char *scope,
		    uint32_t depth)
{
	if (depth > DEEPEST_DIE)
		return;
	FOR_EACH_CHILD(child, parent) {
		g_autofree char *declared_in = type_unit_scope_of(parent, &child);

		collect_die(collector, &child, declared_in ?: scope, depth);
	}
}

static void collect_unit(Dwarf_Die *unit, void *collector)
{
	collect(collector, unit, "", 0);
}

static void destroy_enums(void *data)
{
	struct dwarf_enums *enums = data;

	g_clear_pointer(&enums->everywhere, g_hash_table_unref);
	g_hash_table_unref(enums->in_unit);
}

static struct dwarf_enums *enums_of(struct binary *binary)
{
	if (!binary->enums) {
		binary->enums = ARENA_NEW(binary->arena, struct dwarf_enums);
		binary->enums->in_unit = g_hash_table_new(g_str_hash, g_str_equal);
		binary_set_on_destroy(binary->set, destroy_enums, binary->enums);
	}
	return binary->enums;
}

static GHashTable *meanings_everywhere(struct binary *binary)
{
	struct dwarf_enums *enums = enums_of(binary);

	if (enums->everywhere)
		return enums->everywhere;
	enums->everywhere = g_hash_table_new(g_str_hash, g_str_equal);

	g_autoptr(GHashTable) imported = g_hash_table_new(NULL, NULL);
	struct collector collector = { binary, NULL, enums->everywhere, imported };
	Dwarf_Die unit;

	for (Dwarf_CU *at = NULL;
	     !dwarf_get_units(binary->dwarf, at, &at, NULL, NULL, &unit, NULL);)
		if (unit.addr)
			collect_unit(&unit, &collector);
	for (uint32_t view = 1; view <= split_survey(binary)->view_count; view++)
		split_view_visit(binary, view, collect_unit, &collector);
	return enums->everywhere;
}

/* The meanings of a name among what a block, a function or a unit declares. */
static meaning_list meanings_in(struct binary *binary, Dwarf_Die *scope, const char *name)
{
	g_autoptr(GHashTable) meanings = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) imported = g_hash_table_new(NULL, NULL);
	struct collector collector = { binary, name, meanings, imported };
	Dwarf_Die origin;

	collect(&collector, scope, "", 0);
	if (die_follow(scope, DW_AT_abstract_origin, &origin))
		collect(&collector, &origin, "", 0);

	const meaning_list *found = g_hash_table_lookup(meanings, name);

	return found ? *found : (meaning_list){ 0 };
}

/* A wildcard asks the same of one unit for each of its functions. */
static meaning_list meanings_in_unit(struct binary *binary, Dwarf_Die *unit, const char *name)
{
	GHashTable *known = enums_of(binary)->in_unit;
	g_autofree char *key = g_strdup_printf("%" PRIx64 " %s", die_id(binary->dwarf, unit), name);
	meaning_list *meanings = g_hash_table_lookup(known, key);

	if (!meanings) {
		meanings = ARENA_NEW(binary->arena, meaning_list);
		*meanings = meanings_in(binary, unit, name);
		g_hash_table_insert(known, arena_strdup(binary->arena, key), meanings);
	}
	return *meanings;
}

struct query {
	struct binary *binary;
	const char *name; /* as it was written */
	const char *last_name; /* what follows its last "::" */
	bool wants_enumerator;
	meaning_list best; /* those that fit it best */
};

enum fit {
	FIT_NONE,
	FIT_PARTLY_QUALIFIED,
	FIT_UNSCOPED, /* the name leaves out only that of its enum class */
	FIT_EXACT
};

static enum fit fit_of_spelling(const char *name, const char *spelling)
{
	if (!strcmp(spelling, g_str_has_prefix(name, "::") ? name + strlen("::") : name))
		return FIT_EXACT;
	return g_str_has_suffix(spelling, name) &&
			       spelling[strlen(spelling) - strlen(name) - 1] == ':' ?
		       FIT_PARTLY_QUALIFIED :
		       FIT_NONE;
}

/* To be freed. */
static char *full_name_of(const struct meaning *meaning)
{
	return g_strconcat(meaning->scope, meaning->enumeration,
			   meaning->enumerator && *meaning->enumeration ? "::" : "",
			   meaning->enumerator, NULL);
}

static enum fit fit_of(const struct query *query, const struct meaning *meaning)
{
	if (!meaning->enumerator == query->wants_enumerator)
		return FIT_NONE;

	g_autofree char *full = full_name_of(meaning);
	g_autofree char *unscoped = g_strconcat(meaning->scope, query->last_name, NULL);
	const enum fit without = MIN(fit_of_spelling(query->name, unscoped),
				     meaning->is_scoped ? FIT_UNSCOPED : FIT_EXACT);

	return MAX(fit_of_spelling(query->name, full), without);
}

/* Returns whether any of the meanings fits. */
static bool choose_best(struct query *query, meaning_list meanings)
{
	enum fit best = FIT_PARTLY_QUALIFIED;

	LIST_FOR_EACH(meaning, meanings)
		best = MAX(best, fit_of(query, &meaning));
	LIST_FOR_EACH(meaning, meanings)
		if (fit_of(query, &meaning) == best)
			LIST_APPEND(query->binary->arena, query->best, meaning);
	return query->best.count;
}

static bool search_blocks(struct query *query, Dwarf_Die *scope, Dwarf_Addr address, uint32_t depth)
{
	FOR_EACH_CHILD(child, scope)
		if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < DEEPEST_DIE &&
		    dwarf_haspc(&child, address) > 0 &&
		    search_blocks(query, &child, address, depth + 1))
			return true;
	return choose_best(query, meanings_in(query->binary, scope, query->last_name));
}

static bool search_around(struct query *query, const struct code_place *from)
{
	struct binary *binary = query->binary;
	Dwarf_Die function, unit;

	if (!from || from->binary != binary || !die_by_id(binary, from->die, &function))
		return false;
	if (search_blocks(query, &function, from->address - binary->dwarf_bias, 0))
		return true;
	/* After link-time optimisation, a function's code is not in the unit that defined it. */
	for (uint32_t depth = 0; depth < DEEPEST_DIE; depth++)
		if (!die_follow(&function, DW_AT_abstract_origin, &function))
			break;
	return dwarf_diecu(&function, &unit, NULL, NULL) &&
	       choose_best(query, meanings_in_unit(binary, &unit, query->last_name));
}

static bool search_all_units(struct query *query, struct suggestion *suggestion)
{
	GHashTable *everywhere = meanings_everywhere(query->binary);
	const meaning_list *meanings = g_hash_table_lookup(everywhere, query->last_name);
	GHashTableIter each;
	void *name;

	if (meanings && choose_best(query, *meanings))
		return true;
	g_hash_table_iter_init(&each, everywhere);
	while (suggestion && g_hash_table_iter_next(&each, &name, NULL))
		suggestion_offer(suggestion, name);
	return false;
}

/* Returns false if BTF has the name, but may have its value wrong. */
static bool search_btf(struct query *query, struct ctype_source *btf, struct suggestion *suggestion)
{
	const ctype_list enumerations = btf_enumerations_with(btf, query->last_name, suggestion);
	meaning_list meanings = { 0 };

	LIST_FOR_EACH(type, enumerations) {
		const ctype_enumerator_list enumerators = ctype_enumerators(type);
		const char *name = type->name + strlen("enum ");

		LIST_FOR_EACH(enumerator, enumerators) {
			if (strcmp(enumerator.name, query->last_name) != 0)
				continue;
			if (enumerator.is_doubtful)
				return false;
			LIST_APPEND(
				query->binary->arena, meanings,
				((struct meaning){ "", *name == '{' ? "" : name, enumerator.name,
						   .value = enumerator.value }));
		}
	}
	choose_best(query, meanings);
	return true;
}

static bool has_one_value(const struct query *query, GError **error)
{
	enum {
		MOST_NAMED = 6
	};
	g_autoptr(GString) text = g_string_new(NULL);
	bool differ = false;

	for (uint32_t i = 0; i < query->best.count; i++) {
		const struct meaning *meaning = &query->best.items[i];
		g_autofree char *name = full_name_of(meaning);

		differ |= meaning->value != query->best.items[0].value;
		if (i < MOST_NAMED)
			g_string_append_printf(text, "%s%s is %" PRId64, i ? ", " : "", name,
					       meaning->value);
	}
	return !differ || fail(error, "the enumerator '%s' is ambiguous: %s%s", query->name,
			       text->str, query->best.count > MOST_NAMED ? ", and more" : "");
}

static struct query query_for(struct binary *binary, const char *name, bool wants_enumerator)
{
	const char *last = g_strrstr(name, "::");

	return (struct query){ binary, name, last ? last + strlen("::") : name,
			       .wants_enumerator = wants_enumerator };
}

/* BTF is made from all the DWARF's units, and is much quicker to search. */
bool binary_find_enumerator(struct binary *binary, const struct code_place *from, const char *name,
			    struct suggestion *suggestion, int64_t *value, GError **error)
{
	struct query query = query_for(binary, name, true);
	struct ctype_source *btf = search_around(&query, from) ? NULL : binary_btf(binary);

	if (!query.best.count && !(btf && search_btf(&query, btf, suggestion))) {
		if (binary_has_dwarf(binary))
			search_all_units(&query, suggestion);
		else if (btf)
			return fail(
				error,
				"this kernel's BTF is too old to give the value of '%s' for certain, and %s",
				name, binary->dwarf_problem);
	}
	if (!query.best.count || !has_one_value(&query, error))
		return false;
	*value = query.best.items[0].value;
	return true;
}

struct ctype *code_find_enumeration(const struct code_place *from, const char *name)
{
	struct query query =
		query_for(from->binary,
			  g_str_has_prefix(name, "enum ") ? name + strlen("enum ") : name, false);
	Dwarf_Die die;

	return search_around(&query, from) &&
			       die_by_id(from->binary, (uint64_t)query.best.items[0].value, &die) ?
		       dwarf_type_at(from->binary, &die) :
		       NULL;
}
