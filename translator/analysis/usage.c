// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/analysis/usage.h"

#include "lib/base/suggest.h"
#include "translator/analysis/accesses.h"
#include "translator/providers/provider.h"

static void count_access(const struct access *access, void *unused G_GNUC_UNUSED)
{
	struct variable *variable = access->variable;

	variable->reads += !!(access->kinds & ACCESS_READ);
	variable->writes += !!(access->kinds & ACCESS_CHANGE);
	variable->is_never_shown |= access->kinds & ACCESS_DELETE;
}

static void reset(variable_list variables)
{
	LIST_FOR_EACH(variable, variables)
		variable->reads = variable->writes = 0;
}

void count_uses(struct program *program)
{
	reset(program->globals);
	LIST_FOR_EACH(handler, program->handlers) {
		reset(handler->routine.locals);
		reset(handler->saved);
	}
	LIST_FOR_EACH(function, program->functions) {
		reset(function->parameters);
		reset(function->routine.locals);
	}
	LIST_FOR_EACH(handler, program->handlers)
		for_each_access(handler->routine.body, count_access, NULL);
	LIST_FOR_EACH(function, program->functions)
		for_each_access(function->routine.body, count_access, NULL);
}

/* The variables that one routine can see, among which a misspelt name's hint is sought. */
struct visible_names {
	struct compilation *compilation;
	const struct program *program;
	const struct routine *routine;
	variable_list parameters;
	const struct probe_site *site; /* NULL in a function */
	struct suggestion suggestion;
};

static void offer_provided(const struct provided_variable *variable, void *data)
{
	struct visible_names *names = data;

	suggestion_offer(&names->suggestion,
			 arena_strdup(names->compilation->arena, variable->name));
}

static const char *hint_for(struct visible_names *names, const struct variable *local)
{
	const variable_list lists[] = { names->routine->locals, names->parameters,
					names->program->globals };

	names->suggestion = (struct suggestion){ .wanted = local->name };
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		LIST_FOR_EACH(variable, lists[i])
			suggestion_offer(&names->suggestion, variable->name);
	if (names->site && names->site->provider->each_variable)
		names->site->provider->each_variable(names->site, offer_provided, names);
	return suggestion_hint(&names->suggestion, names->compilation->arena);
}

static void warn_in_routine(struct visible_names *names)
{
	const struct diagnostics *diagnostics = &names->compilation->diagnostics;

	LIST_FOR_EACH(local, names->routine->locals) {
		if (!location_is_from(local->at, SOURCE_USER) ||
		    (local->writes && (local->reads || local->is_optional)))
			continue;

		struct diagnostic *warning = semantic_warning(
			names->compilation, local->at, "the local variable '%s' is never %s",
			local->name, local->writes ? "read" : "assigned");

		if (!diagnostics->hide_warnings && diagnostics_want_hints(diagnostics))
			warning->hint = hint_for(names, local);
	}
}

void warn_of_stray_variables(struct compilation *compilation, struct program *program)
{
	count_uses(program);
	LIST_FOR_EACH(global, program->globals)
		if (location_is_from(global->at, SOURCE_USER) && global->reads && !global->writes &&
		    (global->key_count || global->type == TYPE_AGGREGATE))
			semantic_warning(compilation, global->at,
					 "the global '%s' is never assigned", global->name);
	LIST_FOR_EACH(handler, program->handlers)
		warn_in_routine(&(struct visible_names){ compilation, program, &handler->routine,
							 .site = handler->sites.items[0] });
	LIST_FOR_EACH(function, program->functions)
		warn_in_routine(&(struct visible_names){ compilation, program, &function->routine,
							 .parameters = function->parameters });
}
