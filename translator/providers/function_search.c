// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * process.defining("a").function("b"): functions in files that are found during the run. No file is
 * read here, so a point is one site, which has no $variables.
 */
#include "runtime/common/function_search.h"
#include "translator/providers/provider.h"

#include <string.h>

DEFINE_LAYOUT(spile_search_details, defining, function, on_return, slots);

static void add_forms(struct form_table *table)
{
	form_table_add_all(table, (const char *const[]){ "process.defining(S).function(S)", NULL },
			   (const char *const[]){ "call", "return", "return.maxactive(N)", NULL });
	form_table_add(table, "process.defining(S).function(S)", NULL);
}

static bool check_names(const struct site_request *request, const char *names)
{
	g_auto(GStrv) each = g_strsplit(names, SPILE_SEARCH_SEPARATOR, -1);

	if (!*names || g_strv_contains((const char *const *)each, ""))
		semantic_error(request->compilation, request->point->at, "'%s' has an empty name",
			       names);
	else if (strlen(names) >= SPILE_SEARCH_TEXT_ROOM)
		semantic_error(request->compilation, request->point->at,
			       "a list of names can have %d bytes, and this one has %zu",
			       SPILE_SEARCH_TEXT_ROOM - 1, strlen(names));
	else
		return true;
	return false;
}

static void find_sites(struct site_request *request, GError **error G_GNUC_UNUSED)
{
	const struct probe_point *point = request->point;
	const struct limits *limits = &request->compilation->options->limits;
	const int64_t usual_slots =
		limits->given[LIMIT_RETURN_SLOTS] ? limits->values[LIMIT_RETURN_SLOTS] : 0;
	const int64_t slots = point_number(point, "maxactive", usual_slots);
	const char *defining = point_text(point, "defining");
	const char *function = point_text(point, "function");

	if (check_names(request, defining) && check_names(request, function))
		site_request_add(request, point, NULL, 0)->details =
			DETAILS(request->arena, spile_search_details, .defining = defining,
				.function = function, .on_return = point_has(point, "return"),
				.slots = (uint32_t)CLAMP(slots, 0, INT32_MAX));
}

static void fill_scope(struct compilation *compilation G_GNUC_UNUSED, const struct probe_site *site,
		       struct site_scope *scope)
{
	const struct spile_search_details *details = site->details.value;

	scope->on_return = scope->has_entry = scope->has_result = details->on_return;
	scope->variables.problem =
		"process.defining() reads no debuginfo: use ulong_arg(), returnval() and their kin";
}

static void review(struct compilation *compilation, const struct program *program)
{
	uint32_t count = 0;

	LIST_FOR_EACH(site, program->sites)
		if (site->provider == &search_provider && count++ == SPILE_MOST_SEARCHES)
			semantic_error(compilation, site->handler->at,
				       "a script can have %d points of process.defining()",
				       SPILE_MOST_SEARCHES)
				->hint = "one point can list several functions, as in \"a|b\"";
}

const struct provider search_provider = {
	.runtime_symbol = "spile_search_provider",
	.context = SPILE_IN_TASK,
	.fires_concurrently = true,
	.interrupts_programs = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.fill_scope = fill_scope,
	.review = review,
};
