// SPDX-License-Identifier: GPL-2.0-or-later
/* trigger.start and trigger.stop. An argument also gives the script's default for that trigger. */
#include "lib/cli/trigger.h"
#include "translator/providers/provider.h"

#include <string.h>

DEFINE_LAYOUT(spile_trigger_details, side);

static void add_forms(struct form_table *table)
{
	form_table_add_all(table, (const char *const[]){ "trigger", NULL },
			   (const char *const[]){ "start", "start(S)", "stop", "stop(S)", NULL });
}

static void add_site(struct site_request *request, enum spile_trigger_side side)
{
	struct probe_site *site = site_request_add(request, request->point, NULL, 0);

	site->details = DETAILS(request->arena, spile_trigger_details, .side = side);
	site->order.major = side;
	site->precedes_events = side == SPILE_START;
}

static void find_sites(struct site_request *request, GError **error G_GNUC_UNUSED)
{
	struct compilation *compilation = request->compilation;
	const enum spile_trigger_side side =
		point_has(request->point, "start") ? SPILE_START : SPILE_STOP;
	const char *spelling = point_text(request->point, side == SPILE_START ? "start" : "stop");
	const char **declared = &compilation->default_triggers[side];
	g_autoptr(GError) problem = NULL;
	struct trigger trigger;

	if (spelling && !trigger_parse(spelling, &trigger, &problem)) {
		semantic_error(compilation, request->point->at, "%s", problem->message);
	} else if (spelling && trigger.kind == SPILE_ON_PROBE) {
		semantic_error(compilation, request->point->at,
			       "a probe point cannot be a default: give it with %s",
			       trigger_options[side]);
	} else if (spelling && *declared && strcmp(*declared, spelling) != 0) {
		semantic_error(compilation, request->point->at, "the default is %s already",
			       *declared);
	} else {
		add_site(request, side);
		*declared = spelling ?: *declared;
	}
}

const struct provider trigger_provider = {
	.runtime_symbol = "spile_trigger_provider",
	.context = SPILE_IN_ANYTHING,
	.owner = SPILE_OWNER_NONE,
	.defers_reports = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
};
