// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/elab/points.h"

#include "translator/driver/released.h"
#include "translator/elab/absent_points.h"
#include "translator/elab/candidates.h"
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
	struct catalog catalog;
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

static bool expand_list(struct expansion *expansion, point_list points, struct route route);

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
	if (!alias_is_own(known))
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

	if (request.point && form->provider->stands_for)
		return expand_list(expansion,
				   form->provider->stands_for(
					   &request, *reason || route.optional ? NULL : reason),
				   entering_spile(route, point, &form->pattern));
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

static void report_no_match(struct expansion *expansion, const struct probe_point *point,
			    struct route route, const GError *reason)
{
	struct compilation *compilation = expansion->scope->compilation;

	if (location_is_from(point->at, SOURCE_SPILE))
		point = route.written;

	const char *name = point_name(expansion->arena, point);
	g_autofree char *bare_name = point_name_without_arguments(point);
	const char *absence = why_point_is_absent(bare_name);
	const bool is_foreign = point_is_foreign(bare_name);

	/*
	 * What is not built is reported even for an optional point, since SystemTap would have
	 * probed it. The first release passed over a foreign one, so that must not stop the script.
	 */
	if (is_foreign && route.optional)
		semantic_warning(
			compilation, point->at,
			"the probe point %s is not built yet in Spile, and will never fire", name);
	else if (is_foreign || point_is_unimplemented(bare_name))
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
				hint_for_point(&expansion->catalog, point) :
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
	return reach != (alias_is_own(known) ? REACH_SPILE : REACH_RELEASED) ||
	       point_is_released(expansion->scope->compilation, known.alias->name);
}

/* Adds each start of a name to a set: "a" and "a.x" for "a.x.return". */
static void note_starts(struct arena *arena, struct probe_point name, GHashTable *starts)
{
	while (--name.components.count)
		g_hash_table_add(starts, (char *)point_name(arena, &name));
}

/*
 * Whether an alias gets the rest of a point, though longer names have matched it. A wildcard stands
 * for each alias by itself, so in `a.*.return` the alias `a.x` does unless `a.x.return` was taken.
 * Spile's own aliases have a `.return` of their own wherever their variables suit one.
 */
static bool takes_suffix_too(struct arena *arena, struct known_alias known,
			     struct probe_point start, uint32_t count, GHashTable *taken_starts)
{
	start.components.count = count;
	return alias_is_own(known) && point_has_wildcard(&start) &&
	       point_matches(&start, count, known.alias->name) &&
	       !g_hash_table_contains(taken_starts, point_name(arena, known.alias->name));
}

static bool expand_matches(struct expansion *expansion, const struct probe_point *point,
			   struct route route, enum reach reach, GError **reason)
{
	const struct candidates *candidates = candidates_for(&expansion->catalog, point);
	g_autoptr(GHashTable) taken_starts = g_hash_table_new(g_str_hash, g_str_equal);
	bool matched = false;

	LIST_FOR_EACH(form, candidates->forms)
		if (reach != REACH_RELEASED ||
		    point_is_released(expansion->scope->compilation, &form->pattern))
			matched |= add_sites(expansion, form, point, route, reason);
	for (uint32_t count = point->components.count; count; count--) {
		const bool has_longer_match = matched && count < point->components.count;

		LIST_FOR_EACH(known, candidates->aliases) {
			if ((has_longer_match && !takes_suffix_too(expansion->arena, known, *point,
								   count, taken_starts)) ||
			    !reaches_alias(expansion, reach, known) ||
			    !expand_alias(expansion, known, point, count, route))
				continue;
			note_starts(expansion->arena, *known.alias->name, taken_starts);
			matched = true;
		}
	}
	return matched;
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
	if (location_is_from(point->at, SOURCE_SPILE))
		return REACH_SPILE;

	const uint32_t longest_own = longest_own_match(&expansion->catalog, point);

	if (!longest_own || !matches_newer_name(&expansion->catalog, point))
		return REACH_ALL;
	return longest_own == point->components.count ||
			       matched_in_release(expansion, point, route) ?
		       REACH_RELEASED :
		       REACH_SPILE;
}

static bool expand_without_suffix(struct expansion *expansion, const struct probe_point *point,
				  struct route route, GError **reason)
{
	const struct candidates *candidates = candidates_for(&expansion->catalog, point);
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

	const bool matched = expand_matches(expansion, point, route,
					    choose_reach(expansion, point, route), &reason) ||
			     (point_has_idle_suffix(point) &&
			      expand_without_suffix(expansion, point, route, &reason));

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
				       .arena = scope->compilation->arena,
				       .catalog = { scope, forms, candidates } };

	expand_list(&expansion, points, (struct route){ 0 });
	/* A refusal must be quick, so the handlers of the sites found so far are not made. */
	return expansion.is_past_limit ? (found_site_list){ 0 } : expansion.found;
}
