// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/elab/points.h"

#include "translator/driver/released.h"
#include "translator/elab/absent_points.h"
#include "translator/elab/point_match.h"
#include "translator/elab/synonyms.h"
#include "translator/elab/unimplemented.h"
#include "translator/syntax/printer.h"

#include <string.h>

enum {
	MOST_SITES = 100000,
	MOST_ALIAS_USES = 20000,
	DEEPEST_ALIAS = 200
};

struct expansion {
	struct scope *scope;
	struct arena *arena;
	struct form_table *forms;
	GHashTable *candidates; /* by first component */
	found_site_list found;
	uint32_t alias_uses;
	bool is_past_limit;
};

/* The path by which the expansion reached a point. */
struct route {
	const struct wrapping *wrapping;
	const char *listed_name; /* of the first alias on the path, for -l */
	/* The user's own point, to blame for errors in Spile's aliases. */
	const struct probe_point *written;
	const struct probe_point *spile_name; /* as in struct found_site */
	uint32_t depth;
	bool optional; /* matching nothing is no error */
	bool by_wildcard; /* as in struct found_site */
};

struct known_alias {
	const struct alias *alias;
	struct script_file *file;
};

typedef LIST(struct known_alias) alias_list;

/* The forms and aliases that a point with a certain first component could match. */
struct candidates {
	LIST(const struct point_form *) forms;
	alias_list aliases;
};

static bool expand_list(struct expansion *expansion, point_list points, struct route route);

/* The tapset's private aliases start with two underscores, and a wildcard does not match those. */
static bool is_hidden_from(const struct alias *alias, const char *first_component)
{
	return first_component[0] == '*' && location_is_from(alias->name->at, SOURCE_SPILE) &&
	       g_str_has_prefix(alias->name->components.items[0].name, "__");
}

static alias_list aliases_for(struct expansion *expansion, const char *first_component)
{
	file_list files = tapset_find(expansion->scope->tapset, DEFINES_ALIAS, first_component);
	alias_list aliases = { 0 };

	LIST_FOR_EACH(file, expansion->scope->program->files)
		if (file->source->origin == SOURCE_USER)
			LIST_APPEND(expansion->arena, files, file);
	LIST_FOR_EACH(file, files) {
		const declared_alias_list possible =
			strchr(first_component, '*') ?
				file->aliases :
				scope_find_aliases(expansion->scope, file, first_component);

		LIST_FOR_EACH(alias, possible)
			if (point_may_start_with(alias->name, first_component) &&
			    !is_hidden_from(alias, first_component))
				LIST_APPEND(expansion->arena, aliases,
					    ((struct known_alias){ alias, file }));
	}
	return aliases;
}

static const struct candidates *candidates_for(struct expansion *expansion,
					       const char *first_component)
{
	struct candidates *candidates = g_hash_table_lookup(expansion->candidates, first_component);

	if (candidates)
		return candidates;
	candidates = ARENA_NEW(expansion->arena, struct candidates);
	candidates->aliases = aliases_for(expansion, first_component);
	form_table_fill(expansion->forms, first_component);
	LIST_FOR_EACH(form, expansion->forms->forms)
		if (point_may_start_with(&form->pattern, first_component))
			LIST_APPEND(expansion->arena, candidates->forms, form);
	g_hash_table_insert(expansion->candidates, (char *)first_component, candidates);
	return candidates;
}

static const struct wrapping *wrap(struct expansion *expansion, const struct wrapping *inner,
				   const struct alias *alias, struct expr *condition)
{
	const struct wrapping wrapping = { inner, alias, condition };

	return arena_copy(expansion->arena, &wrapping, sizeof(wrapping));
}

static bool passes_through(const struct wrapping *wrapping, const struct alias *alias)
{
	return wrapping && (wrapping->alias == alias || passes_through(wrapping->inner, alias));
}

static bool is_own(struct known_alias known)
{
	return known.file->source->origin != SOURCE_SPILE;
}

/* Notes the first name of Spile's own on a route, which `point` matched. */
static struct route entering_spile(struct route route, const struct probe_point *point,
				   const struct probe_point *name)
{
	if (!route.spile_name) {
		route.spile_name = name;
		route.by_wildcard = point_has_wildcard(point);
	}
	return route;
}

/*
 * Matches the first `count` components of `point` against an alias, and expands the alias's points
 * with the rest appended. Returns whether that found a site.
 */
static bool expand_alias(struct expansion *expansion, struct known_alias known,
			 const struct probe_point *point, uint32_t count, struct route route)
{
	struct compilation *compilation = expansion->scope->compilation;
	struct probe_point *matched =
		point_match(expansion->arena, point, count, known.alias->name);
	point_list targets = { 0 };

	if (!matched)
		return false;
	if (passes_through(route.wrapping, known.alias)) {
		if (!point_has_wildcard(point))
			semantic_error(compilation, point->at, "the alias '%s' stands for itself",
				       point_name(expansion->arena, matched));
		return false;
	}
	if (++route.depth > DEEPEST_ALIAS || ++expansion->alias_uses > MOST_ALIAS_USES) {
		semantic_error(compilation, route.written->at,
			       "aliases may nest %d deep and be used %d times in one probe, "
			       "and these go further",
			       DEEPEST_ALIAS, MOST_ALIAS_USES);
		expansion->is_past_limit = true;
		return false;
	}
	for (uint32_t i = count; i < point->components.count; i++)
		LIST_APPEND(expansion->arena, matched->components, point->components.items[i]);
	LIST_FOR_EACH(original, known.alias->points) {
		struct probe_point *target =
			arena_copy(expansion->arena, original, sizeof(*target));

		LIST_UNSHARE(expansion->arena, target->components);
		for (uint32_t i = count; i < point->components.count; i++)
			LIST_APPEND(expansion->arena, target->components,
				    point->components.items[i]);
		LIST_APPEND(expansion->arena, targets, target);
	}
	route.wrapping = wrap(expansion, route.wrapping, known.alias, NULL);
	/* A wildcard in the suffix is not matched yet, so each site then goes by its own name. */
	if (!route.listed_name && !point_has_wildcard(matched))
		route.listed_name = point_name(expansion->arena, matched);
	route.optional |= point_has_wildcard(point);
	if (!is_own(known))
		route = entering_spile(route, point, known.alias->name);
	if (!expand_list(expansion, targets, route))
		return false;
	scope_include(expansion->scope, known.file);
	return true;
}

/* Asks a form's provider for sites. `reason` keeps the first explanation of why there were none. */
static bool add_sites(struct expansion *expansion, const struct point_form *form,
		      const struct probe_point *point, struct route route, GError **reason)
{
	struct compilation *compilation = expansion->scope->compilation;
	struct site_request request = { compilation, expansion->arena, form, point,
					.point = point_match(expansion->arena, point,
							     point->components.count,
							     &form->pattern) };

	if (request.point && form->provider->find_sites)
		form->provider->find_sites(&request, *reason || route.optional ? NULL : reason);
	else if (request.point)
		site_request_add(&request, request.point, NULL, 0);
	if (expansion->found.count + request.sites.count > MOST_SITES &&
	    !compilation->options->listed_point) {
		semantic_error(compilation, route.written->at,
			       "a probe may have %d points, and this one has more", MOST_SITES)
			->hint = "a function's inlined copies count too, and .call leaves them out";
		expansion->is_past_limit = true;
		return false;
	}
	route = entering_spile(route, point, &form->pattern);
	LIST_FOR_EACH(site, request.sites) {
		site->listed_name = route.listed_name ?: site->name;
		site->is_optional = route.optional || request.sites.count > 1;
		LIST_APPEND(expansion->arena, expansion->found,
			    ((struct found_site){ site, route.wrapping, route.spile_name,
						  route.by_wildcard }));
	}
	return request.sites.count;
}

static const char *name_without_arguments(struct arena *arena, const struct probe_point *point)
{
	g_autofree char *name = point_name_without_arguments(point);

	return arena_strdup(arena, name);
}

static const char *hint_for(struct expansion *expansion, const struct probe_point *point)
{
	struct suggestion suggestion = { .wanted =
						 name_without_arguments(expansion->arena, point) };
	const alias_list aliases = aliases_for(expansion, "*");

	form_table_fill(expansion->forms, "*");
	LIST_FOR_EACH(form, expansion->forms->forms) {
		const char *name = name_without_arguments(expansion->arena, &form->pattern);

		if (!strcmp(name, suggestion.wanted) &&
		    point_match(expansion->arena, point, point->components.count, &form->pattern))
			return NULL;
		if (!strcmp(name, suggestion.wanted))
			return arena_printf(expansion->arena, "it is written %s", form->spelling);
		suggestion_offer(&suggestion, name);
	}
	LIST_FOR_EACH(known, aliases)
		suggestion_offer(&suggestion,
				 name_without_arguments(expansion->arena, known.alias->name));
	return suggestion_hint(&suggestion, expansion->arena);
}

static void report_no_match(struct expansion *expansion, const struct probe_point *point,
			    struct route route, const GError *reason)
{
	struct compilation *compilation = expansion->scope->compilation;

	if (location_is_from(point->at, SOURCE_SPILE))
		point = route.written;

	const char *name = point_name(expansion->arena, point);
	const char *absence = why_point_is_absent(name_without_arguments(expansion->arena, point));

	/* This is reported even for an optional point, since SystemTap would have probed it. */
	if (point_is_unimplemented(name_without_arguments(expansion->arena, point)))
		not_built_yet(compilation, point->at,
			      arena_printf(expansion->arena, "the probe point %s", name));
	else if (absence && !route.optional)
		semantic_error(compilation, point->at, "%s: %s", name, absence);
	else if (reason)
		semantic_error(compilation, point->at, "%s: %.*s", name,
			       (int)strcspn(reason->message, "\n"), reason->message)
			->hint =
			strchr(reason->message, '\n') ?
				arena_strdup(expansion->arena, strchr(reason->message, '\n') + 1) :
				NULL;
	else if (!route.optional)
		semantic_error(compilation, point->at, "no probe point matches '%s'", name)->hint =
			diagnostics_want_hints(&compilation->diagnostics) ?
				hint_for(expansion, point) :
				NULL;
}

/* Which of the names that a point matches it goes on to. */
enum reach {
	REACH_ALL,
	REACH_RELEASED, /* the script's own aliases, and what Spile's first release had */
	REACH_SPILE, /* Spile's names, and the script's aliases that add to a released one */
};

static bool reaches_alias(struct expansion *expansion, enum reach reach, struct known_alias known)
{
	return reach != (is_own(known) ? REACH_SPILE : REACH_RELEASED) ||
	       point_is_released(expansion->scope->compilation, known.alias->name);
}

/*
 * Whether an alias gets the rest of a point, though longer names have matched it. A wildcard stands
 * for each alias by itself, so in `a.*.return` the alias `a.x` does unless `a.x.return` was taken.
 * Spile's own aliases have a `.return` of their own wherever their variables suit one.
 */
static bool takes_suffix_too(struct known_alias known, const struct probe_point *point,
			     uint32_t count, alias_list taken)
{
	struct probe_point start = *point;

	start.components.count = count;
	if (!is_own(known) || !point_has_wildcard(&start) ||
	    !point_matches(point, count, known.alias->name))
		return false;
	LIST_FOR_EACH(other, taken) {
		const struct probe_point *longer = other.alias->name;

		if (longer->components.count > count &&
		    point_matches(longer, count, known.alias->name))
			return false;
	}
	return true;
}

static bool expand_matches(struct expansion *expansion, const struct probe_point *point,
			   struct route route, enum reach reach, GError **reason)
{
	const struct candidates *candidates =
		candidates_for(expansion, point->components.items[0].name);
	alias_list taken = { 0 };
	bool matched = false;

	LIST_FOR_EACH(form, candidates->forms)
		if (reach != REACH_RELEASED ||
		    point_is_released(expansion->scope->compilation, &form->pattern))
			matched |= add_sites(expansion, form, point, route, reason);
	for (uint32_t count = point->components.count; count; count--) {
		const bool has_longer_match = matched && count < point->components.count;

		LIST_FOR_EACH(known, candidates->aliases) {
			if ((has_longer_match && !takes_suffix_too(known, point, count, taken)) ||
			    !reaches_alias(expansion, reach, known) ||
			    !expand_alias(expansion, known, point, count, route))
				continue;
			LIST_APPEND(expansion->arena, taken, known);
			matched = true;
		}
	}
	return matched;
}

/* Returns how many of the point's first components the name matches at most, which may be 0. */
static uint32_t match_length(const struct probe_point *point, const struct probe_point *name)
{
	uint32_t count = point->components.count;

	while (count && !point_matches(point, count, name))
		count--;
	return count;
}

static bool matches_newer_name(struct expansion *expansion, const struct candidates *candidates,
			       const struct probe_point *point)
{
	struct compilation *compilation = expansion->scope->compilation;

	LIST_FOR_EACH(form, candidates->forms)
		if (point_matches(point, point->components.count, &form->pattern) &&
		    !point_is_released(compilation, &form->pattern))
			return true;
	LIST_FOR_EACH(known, candidates->aliases)
		if (!is_own(known) && match_length(point, known.alias->name) &&
		    !point_is_released(compilation, known.alias->name))
			return true;
	return false;
}

/* Tries the point without Spile's newer names. It keeps no site and reports nothing. */
static bool matched_in_release(struct expansion *expansion, const struct probe_point *point,
			       struct route route)
{
	struct diagnostics *diagnostics = &expansion->scope->compilation->diagnostics;
	struct diagnostic *ignored = NULL, **outer = diagnostics->deferred;
	const found_site_list before = expansion->found;
	g_autoptr(GError) reason = NULL;

	diagnostics->deferred = &ignored;
	expansion->found = (found_site_list){ 0 };

	const bool matched = expand_matches(expansion, point, route, REACH_RELEASED, &reason);

	diagnostics->deferred = outer;
	expansion->found = before;
	expansion->is_past_limit = false;
	return matched;
}

/*
 * An alias of the script's own that matches only the start of a point may be meant to take the
 * rest, as `sunrpc.clnt` does in `sunrpc.clnt.return`. If it cannot, the point means Spile's name.
 */
static enum reach choose_reach(struct expansion *expansion, const struct probe_point *point,
			       struct route route)
{
	const struct candidates *candidates =
		candidates_for(expansion, point->components.items[0].name);
	uint32_t longest_own = 0;

	if (location_is_from(point->at, SOURCE_SPILE))
		return REACH_SPILE;
	LIST_FOR_EACH(known, candidates->aliases)
		if (is_own(known))
			longest_own = MAX(longest_own, match_length(point, known.alias->name));
	if (!longest_own || !matches_newer_name(expansion, candidates, point))
		return REACH_ALL;
	return longest_own == point->components.count ||
			       matched_in_release(expansion, point, route) ?
		       REACH_RELEASED :
		       REACH_SPILE;
}

/*
 * Whether the point ends in a suffix that it takes in SystemTap, where it stands on a function, and
 * that changes nothing here: `.call` after what is no inlined copy anyway, or `.maxactive(N)` after
 * a system call's return, which needs no slots.
 */
static bool has_idle_suffix(const struct probe_point *point)
{
	const struct point_component *parts = point->components.items;
	const uint32_t count = point->components.count;
	const bool on_syscall = g_str_has_suffix(parts[0].name, "syscall");

	if (count < 3 || strstr(parts[1].name, "**"))
		return false;

	const struct point_component last = parts[count - 1];
	const char *before = parts[count - 2].name;

	if (!strcmp(last.name, "maxactive"))
		return on_syscall && !strcmp(before, "return") && last.argument &&
		       last.argument->kind == EXPR_NUMBER;
	if (strcmp(last.name, "call") != 0 || last.argument)
		return false;
	return on_syscall ? count == 3 :
			    location_is_from(point->at, SOURCE_SPILE) &&
				    (!strcmp(before, "call") || !strcmp(before, "trace"));
}

static bool expand_without_suffix(struct expansion *expansion, const struct probe_point *point,
				  struct route route, GError **reason)
{
	const struct candidates *candidates =
		candidates_for(expansion, point->components.items[0].name);
	const uint32_t found_before = expansion->found.count;
	struct probe_point start = *point;

	start.components.count--;

	const struct probe_point suffix = {
		.components = { start.components.items + start.components.count, 1 }
	};

	LIST_FOR_EACH(form, candidates->forms)
		add_sites(expansion, form, &start, route, reason);
	for (uint32_t i = found_before; !route.listed_name && i < expansion->found.count; i++) {
		struct probe_site *site = expansion->found.items[i].site;

		site->listed_name = arena_printf(expansion->arena, "%s.%s", site->name,
						 point_name(expansion->arena, &suffix));
	}
	return expansion->found.count > found_before;
}

static bool expand_point(struct expansion *expansion, const struct probe_point *point,
			 struct route route)
{
	const uint32_t errors_before = expansion->scope->compilation->diagnostics.error_count;
	g_autoptr(GError) reason = NULL;

	route.written = route.written ?: point;
	route.optional |= point->optional;
	if (point->condition)
		route.wrapping = wrap(expansion, route.wrapping, NULL, point->condition);

	const bool matched =
		expand_matches(expansion, point, route, choose_reach(expansion, point, route),
			       &reason) ||
		(has_idle_suffix(point) && expand_without_suffix(expansion, point, route, &reason));

	if (!matched && expansion->scope->compilation->diagnostics.error_count == errors_before)
		report_no_match(expansion, point, route, reason);
	return matched;
}

static bool expand_list(struct expansion *expansion, point_list points, struct route route)
{
	bool any = false;

	LIST_FOR_EACH(point, points) {
		const uint32_t first = expansion->found.count;
		const bool matched =
			!expansion->is_past_limit && expand_point(expansion, point, route);

		if (point_has_wildcard(point) &&
		    !expansion->scope->compilation->options->listed_point)
			drop_synonyms(&expansion->found, first, route.wrapping);
		any |= matched;
		if (matched && point->sufficient)
			break;
	}
	return any;
}

found_site_list expand_points(struct scope *scope, struct form_table *forms, point_list points)
{
	g_autoptr(GHashTable) candidates = g_hash_table_new(g_str_hash, g_str_equal);
	struct expansion expansion = { .scope = scope,
				       .candidates = candidates,
				       .arena = scope->compilation->arena,
				       .forms = forms };

	expand_list(&expansion, points, (struct route){ 0 });
	/* A refusal must be quick, so the handlers of the sites found so far are not made. */
	return expansion.is_past_limit ? (found_site_list){ 0 } : expansion.found;
}
