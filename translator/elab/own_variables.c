// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/elab/own_variables.h"

#include "translator/driver/released.h"
#include "translator/syntax/walk.h"

#include <string.h>

struct assignment_finder {
	struct walker walker;
	GHashTable *names;
};

static void note_target(struct walker *walker, const struct expr *target)
{
	if (target && target->kind == EXPR_VARIABLE && !location_is_from(target->at, SOURCE_SPILE))
		g_hash_table_add(((struct assignment_finder *)walker)->names,
				 (char *)target->reference.name);
}

static void find_in_expr(struct walker *walker, struct expr **slot)
{
	note_target(walker, expr_target(*slot));
	walk_expr_children(walker, *slot);
}

static void find_in_stmt(struct walker *walker, struct stmt **slot)
{
	struct stmt *stmt = *slot;

	if (stmt->kind == STMT_FOREACH) {
		note_target(walker, stmt->each.value);
		LIST_FOR_EACH(key, stmt->each.keys)
			note_target(walker, key);
	}
	if (stmt->kind == STMT_TRY)
		note_target(walker, stmt->attempt.message);
	walk_stmt_children(walker, stmt);
}

GHashTable *names_assigned_by_script(struct stmt *body)
{
	struct assignment_finder finder = { { find_in_expr, find_in_stmt },
					    g_hash_table_new(g_str_hash, g_str_equal) };

	walk_stmt(&finder.walker, &body);
	return finder.names;
}

void released_sites_deinit(struct released_sites *released)
{
	g_clear_pointer(&released->of_wildcards, g_hash_table_unref);
}

static void sum_wildcards(struct released_sites *released)
{
	released->is_summed = true;
	LIST_FOR_EACH(found, released->sites) {
		const string_list *variables =
			found.by_wildcard ?
				released_variables(released->compilation, found.spile_name) :
				NULL;

		if (!variables)
			continue;
		if (!released->of_wildcards)
			released->of_wildcards = g_hash_table_new(g_str_hash, g_str_equal);
		LIST_FOR_EACH(variable, *variables)
			g_hash_table_add(released->of_wildcards, (char *)variable);
	}
}

bool variable_is_new_at(struct released_sites *released, struct found_site found, const char *name)
{
	const string_list *variables = released_variables(released->compilation, found.spile_name);

	if (variables) {
		LIST_FOR_EACH(variable, *variables)
			if (!strcmp(variable, name))
				return false;
		return true;
	}
	if (!released->is_summed)
		sum_wildcards(released);
	return found.by_wildcard && released->of_wildcards &&
	       !g_hash_table_contains(released->of_wildcards, name);
}
