// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/elab/scope.h"

#include "lib/cli/memory_limit.h"
#include "translator/driver/released.h"
#include "translator/driver/size_limits.h"
#include "translator/syntax/print_styles.h"

#include <inttypes.h>

void scope_init(struct scope *scope, struct compilation *compilation, struct tapset *tapset,
		struct program *program)
{
	*scope = (struct scope){
		.compilation = compilation,
		.tapset = tapset,
		.program = program,
		.globals = g_hash_table_new(g_str_hash, g_str_equal),
		.functions = g_hash_table_new(g_str_hash, g_str_equal),
		.aliases =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
		.known_files = g_hash_table_new(NULL, NULL),
	};
}

void scope_deinit(struct scope *scope)
{
	g_hash_table_unref(scope->globals);
	g_hash_table_unref(scope->functions);
	g_hash_table_unref(scope->aliases);
	g_hash_table_unref(scope->known_files);
}

/*
 * Returns a table's list for a name, and makes it if need be. Every LIST type has the same layout.
 */
static void *list_named(struct scope *scope, GHashTable *table, const char *name)
{
	void *list = g_hash_table_lookup(table, name);

	if (!list) {
		list = ARENA_NEW(scope->compilation->arena, variable_list);
		g_hash_table_insert(table, (char *)name, list);
	}
	return list;
}

/* Puts a file's globals and functions in the tables, once. That does not add it to the program. */
static void learn_names(struct scope *scope, struct script_file *file)
{
	struct arena *arena = scope->compilation->arena;
	const uint64_t most_overloads = memory_limit_scale(MOST_OVERLOADS);

	if (!g_hash_table_insert(scope->known_files, (void *)file->source, file))
		return;
	LIST_FOR_EACH(global, file->globals) {
		variable_list *namesakes = list_named(scope, scope->globals, global->name);

		LIST_APPEND(arena, *namesakes, global);
	}
	LIST_FOR_EACH(function, file->functions) {
		function_list *namesakes = list_named(scope, scope->functions, function->name);

		LIST_APPEND(arena, *namesakes, function);
		if (namesakes->count == most_overloads + 1) {
			scope->compilation->is_too_large = true;
			semantic_error(scope->compilation, function->at,
				       "%" PRIu64
				       " functions may share a name, and more are called '%s'",
				       most_overloads, function->name)
				->hint = MEMORY_LIMIT_HINT;
		}
	}
}

static void learn_from_tapset(struct scope *scope, enum definition_kind kind, const char *name)
{
	const file_list files = tapset_find(scope->tapset, kind, name);

	LIST_FOR_EACH(file, files)
		learn_names(scope, file);
}

void scope_include(struct scope *scope, struct script_file *file)
{
	struct program *program = scope->program;

	LIST_FOR_EACH(included, program->files)
		if (included == file)
			return;
	learn_names(scope, file);
	LIST_APPEND(scope->compilation->arena, program->files, file);
	LIST_FOR_EACH(global, file->globals)
		LIST_APPEND(scope->compilation->arena, program->globals, global);
}

bool scope_has_source(const struct scope *scope, const struct source *source)
{
	return g_hash_table_contains(scope->known_files, source);
}

void scope_include_declaration(struct scope *scope, struct location at)
{
	struct script_file *file = g_hash_table_lookup(scope->known_files, at.source);

	if (file)
		scope_include(scope, file);
}

static bool is_visible(struct location declared, bool is_private, struct location from)
{
	if (is_private)
		return declared.source == from.source;
	return !location_is_from(from, SOURCE_SPILE) || location_is_from(declared, SOURCE_SPILE);
}

static bool is_newer_global(struct scope *scope, const struct variable *global)
{
	return location_is_from(global->at, SOURCE_SPILE) &&
	       !global_is_released(scope->compilation, global->name);
}

struct variable *scope_find_global(struct scope *scope, const char *name, struct location from)
{
	struct variable *found = NULL;

	learn_from_tapset(scope, DEFINES_GLOBAL, name);

	const variable_list *namesakes = list_named(scope, scope->globals, name);

	LIST_FOR_EACH(global, *namesakes)
		if (is_visible(global->at, global->is_private, from) &&
		    (!found || global->is_private ||
		     (!found->is_private && is_newer_global(scope, found))))
			found = global;
	return found;
}

/* Without a declared priority, the user's function comes before a library's. */
static int64_t priority_of(const struct function *function)
{
	return function->priority ?: !location_is_from(function->at, SOURCE_USER);
}

/* At one priority, a library given with -I comes before Spile's own. */
static int compare_priorities(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
	const struct function *a = *(struct function *const *)left,
			      *b = *(struct function *const *)right;

	return (int)(priority_of(a) - priority_of(b)) ?:
		       (int)a->at.source->origin - (int)b->at.source->origin;
}

/* Whether the script has its own function in place of one that Spile has gained. */
static bool gives_way(struct scope *scope, const struct function *function,
		      const function_list *namesakes, struct location from)
{
	if (location_is_from(from, SOURCE_SPILE) || !location_is_from(function->at, SOURCE_SPILE))
		return false;
	LIST_FOR_EACH(other, *namesakes)
		if (!location_is_from(other->at, SOURCE_SPILE) && !other->is_private &&
		    other->parameters.count == function->parameters.count)
			return !function_is_released(scope->compilation, function);
	return false;
}

function_list scope_find_functions(struct scope *scope, const char *name, struct location from)
{
	function_list visible[2] = { 0 }; /* the public ones, and the private ones that hide them */
	bool is_replaceable = false;

	learn_from_tapset(scope, DEFINES_FUNCTION, name);

	const function_list *namesakes = list_named(scope, scope->functions, name);

	/*
	 * A released function of Spile's own that declares a priority is meant to be replaced by a
	 * script's, so even the tapset sees the script's.
	 */
	LIST_FOR_EACH(function, *namesakes)
		is_replaceable |= function->priority && namesakes->count > 1 &&
				  location_is_from(function->at, SOURCE_SPILE) &&
				  function_is_released(scope->compilation, function);
	LIST_FOR_EACH(function, *namesakes)
		if (((is_replaceable && !function->is_private) ||
		     is_visible(function->at, function->is_private, from)) &&
		    (!(function_traits(function) & TRAIT_INTERNAL) ||
		     location_is_from(from, SOURCE_SPILE)) &&
		    !gives_way(scope, function, namesakes, from))
			LIST_APPEND(scope->compilation->arena, visible[function->is_private],
				    function);

	const function_list found = visible[visible[true].count > 0];

	g_qsort_with_data(found.items, (int)found.count, LIST_ITEM_SIZE(found), compare_priorities,
			  NULL);
	return found;
}

declared_alias_list scope_find_aliases(struct scope *scope, const struct script_file *file,
				       const char *first_component)
{
	GHashTable *by_name = g_hash_table_lookup(scope->aliases, file);

	if (!by_name) {
		by_name = g_hash_table_new(g_str_hash, g_str_equal);
		g_hash_table_insert(scope->aliases, (void *)file, by_name);
		LIST_FOR_EACH(alias, file->aliases) {
			declared_alias_list *namesakes =
				list_named(scope, by_name, alias->name->components.items[0].name);

			LIST_APPEND(scope->compilation->arena, *namesakes, alias);
		}
	}
	return *(declared_alias_list *)list_named(scope, by_name, first_component);
}

void scope_offer_functions(const struct scope *scope, struct suggestion *suggestion)
{
	LIST_FOR_EACH(file, scope->program->files)
		LIST_FOR_EACH(function, file->functions)
			if (location_is_from(function->at, SOURCE_USER) &&
			    scope_has_source(scope, file->source))
				suggestion_offer(suggestion, function->name);
	for (const struct print_style *style = print_styles; style->name; style++)
		if (!style->channel)
			suggestion_offer(suggestion, style->name);
	tapset_offer_names(scope->tapset, DEFINES_FUNCTION, suggestion);
}
