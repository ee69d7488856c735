// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/elab/candidates.h"

#include "translator/driver/released.h"
#include "translator/elab/point_match.h"
#include "translator/syntax/printer.h"

#include <string.h>

/* The tapset's private aliases start with two underscores, and a wildcard does not match those. */
static bool is_hidden_from(const struct alias *alias, const char *first_component)
{
	return first_component[0] == '*' && location_is_from(alias->name->at, SOURCE_SPILE) &&
	       g_str_has_prefix(alias->name->components.items[0].name, "__");
}

static alias_list aliases_for(struct catalog *catalog, const char *first_component)
{
	file_list files = tapset_find(catalog->scope->tapset, DEFINES_ALIAS, first_component);
	alias_list aliases = { 0 };

	LIST_FOR_EACH(file, catalog->scope->program->files)
		if (file->source->origin == SOURCE_USER &&
		    scope_has_source(catalog->scope, file->source))
			LIST_APPEND(catalog->scope->compilation->arena, files, file);
	LIST_FOR_EACH(file, files) {
		const declared_alias_list possible =
			strchr(first_component, '*') ?
				file->aliases :
				scope_find_aliases(catalog->scope, file, first_component);

		LIST_FOR_EACH(alias, possible)
			if (point_may_start_with(alias->name, first_component) &&
			    !is_hidden_from(alias, first_component))
				LIST_APPEND(catalog->scope->compilation->arena, aliases,
					    ((struct known_alias){ alias, file }));
	}
	return aliases;
}

const struct candidates *candidates_for(struct catalog *catalog, const struct probe_point *point)
{
	const char *first_component =
		point_start_pattern(catalog->scope->compilation->arena, point);
	struct candidates *candidates =
		g_hash_table_lookup(catalog->by_first_component, first_component);

	if (candidates)
		return candidates;
	candidates = ARENA_NEW(catalog->scope->compilation->arena, struct candidates);
	candidates->aliases = aliases_for(catalog, first_component);
	form_table_fill(catalog->forms, first_component);
	LIST_FOR_EACH(form, catalog->forms->forms)
		if (point_may_start_with(&form->pattern, first_component))
			LIST_APPEND(catalog->scope->compilation->arena, candidates->forms, form);
	g_hash_table_insert(catalog->by_first_component, (char *)first_component, candidates);
	return candidates;
}

/* Returns how many of the point's first components the name matches at most, which may be 0. */
static uint32_t match_length(const struct probe_point *point, const struct probe_point *name)
{
	uint32_t count = point->components.count;

	while (count && !point_matches(point, count, name))
		count--;
	return count;
}

uint32_t longest_own_match(struct catalog *catalog, const struct probe_point *point)
{
	const struct candidates *candidates = candidates_for(catalog, point);
	uint32_t longest = 0;

	LIST_FOR_EACH(known, candidates->aliases)
		if (alias_is_own(known))
			longest = MAX(longest, match_length(point, known.alias->name));
	return longest;
}

bool matches_newer_name(struct catalog *catalog, const struct probe_point *point)
{
	const struct candidates *candidates = candidates_for(catalog, point);
	struct compilation *compilation = catalog->scope->compilation;

	LIST_FOR_EACH(form, candidates->forms)
		if (point_matches(point, point->components.count, &form->pattern) &&
		    !point_is_released(compilation, &form->pattern))
			return true;
	LIST_FOR_EACH(known, candidates->aliases)
		if (!alias_is_own(known) && match_length(point, known.alias->name) &&
		    !point_is_released(compilation, known.alias->name))
			return true;
	return false;
}

static const char *name_without_arguments(struct arena *arena, const struct probe_point *point)
{
	g_autofree char *name = point_name_without_arguments(point);

	return arena_strdup(arena, name);
}

const char *hint_for_point(struct catalog *catalog, const struct probe_point *point)
{
	struct arena *arena = catalog->scope->compilation->arena;
	struct suggestion suggestion = { .wanted = name_without_arguments(arena, point) };
	const alias_list aliases = aliases_for(catalog, "*");

	form_table_fill(catalog->forms, "*");
	LIST_FOR_EACH(form, catalog->forms->forms) {
		const char *name = name_without_arguments(arena, &form->pattern);

		if (!strcmp(name, suggestion.wanted) &&
		    point_match(arena, point, point->components.count, &form->pattern))
			return NULL;
		if (!strcmp(name, suggestion.wanted))
			return arena_printf(arena, "it is written %s", form->spelling);
		suggestion_offer(&suggestion, name);
	}
	LIST_FOR_EACH(known, aliases)
		suggestion_offer(&suggestion, name_without_arguments(arena, known.alias->name));
	return suggestion_hint(&suggestion, arena);
}
