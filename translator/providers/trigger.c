// SPDX-License-Identifier: GPL-2.0-or-later
/* trigger.start and trigger.stop. With an argument, one also gives the script's default. The
 * parameter is the side. */
#include "lib/cli/trigger.h"
#include "translator/providers/provider.h"

#include <string.h>

static void add_forms(struct form_table *table)
{
	form_table_add(table, "trigger.start", SPILE_START, 0);
	form_table_add(table, "trigger.start(S)", SPILE_START, 0);
	form_table_add(table, "trigger.stop", SPILE_STOP, 0);
	form_table_add(table, "trigger.stop(S)", SPILE_STOP, 0);
}

static void find_sites(struct site_request *request, GError **error G_GNUC_UNUSED)
{
	struct compilation *compilation = request->compilation;
	const enum spile_trigger_side side = (enum spile_trigger_side)request->form->data[0];
	const char *spelling = point_text(request->point, side == SPILE_START ? "start" : "stop");
	const char **usual = &compilation->default_triggers[side];
	g_autoptr(GError) problem = NULL;
	struct trigger trigger;

	if (spelling && !trigger_parse(spelling, &trigger, &problem))
		semantic_error(compilation, request->point->at, "%s", problem->message);
	else if (spelling && trigger.kind == SPILE_ON_PROBE)
		semantic_error(compilation, request->point->at,
			       "a probe point cannot be a default: give it with %s",
			       trigger_options[side]);
	else if (spelling && *usual && strcmp(*usual, spelling) != 0)
		semantic_error(compilation, request->point->at, "the default is %s already",
			       *usual);
	else if (site_request_add(request, request->point, NULL, 0) && spelling)
		*usual = spelling;
}

const struct provider trigger_provider = {
	.runtime_symbol = "spile_trigger_provider",
	.context = CONTEXT_ANYTHING,
	.add_forms = add_forms,
	.find_sites = find_sites,
};
