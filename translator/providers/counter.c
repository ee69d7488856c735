// SPDX-License-Identifier: GPL-2.0-or-later
/* perf.type(N).config(N).counter("name"): a count for each thread, which @perf("name") reads. */
#include "translator/providers/counter.h"

#include "translator/providers/programs.h"

#include <string.h>

/* A site's data. Its members are those of struct spile_counter_details. */
struct counter {
	struct watch watch;
	const char *name;
	int64_t type, config;
};

DEFINE_LAYOUT(spile_counter_details, watch, name, type, config);

static void add_forms(struct form_table *table)
{
	form_table_add_all(table, (const char *const[]){ "perf.type(N).config(N)", NULL },
			   (const char *const[]){ "counter(S)", "process.counter(S)",
						  "process(S).counter(S)", NULL });
}

static void find_sites(struct site_request *request, GError **error)
{
	const struct probe_point *point = request->point;
	const char *program = point_text(point, "process");
	struct counter counter = { .name = point_text(point, "counter"),
				   .type = point_number(point, "type", 0),
				   .config = point_number(point, "config", 0) };

	if (!program ||
	    (counter.watch.program = find_user_file(request->compilation, program, error)))
		site_request_add(request, point, &counter, sizeof(counter));
}

static const struct counter *counter_of(const struct probe_site *site)
{
	return site->provider == &counter_provider ? site->data : NULL;
}

bool require_counter(struct compilation *compilation, const struct program *program,
		     const struct expr *name)
{
	struct suggestion suggestion = { .wanted = name->text };
	const struct counter *found = NULL;

	LIST_FOR_EACH(site, program->sites) {
		const struct counter *counter = counter_of(site);

		if (counter)
			suggestion_offer(&suggestion, counter->name);
		if (!counter || strcmp(counter->name, name->text) != 0)
			continue;
		if (found && (found->type != counter->type || found->config != counter->config)) {
			semantic_error(compilation, name->at,
				       "counters of two events are named '%s'", name->text);
			return false;
		}
		found = counter;
	}
	if (!found)
		semantic_error(compilation, name->at, "no counter is named '%s'", name->text)
			->hint =
			suggestion_hint(&suggestion, compilation->arena) ?:
				"add a probe such as perf.sw.page_faults.counter(\"name\") {}";
	return found;
}

static struct details make_details(struct compilation *compilation,
				   const struct program *program G_GNUC_UNUSED,
				   const struct probe_site *site)
{
	const struct counter *counter = site->data;

	return DETAILS(compilation->arena, spile_counter_details,
		       .watch = watch_for_runtime(compilation, counter->watch),
		       .name = counter->name, .type = (uint32_t)counter->type,
		       .config = (uint64_t)counter->config);
}

const struct provider counter_provider = {
	.runtime_symbol = "spile_counter_provider",
	.context = SPILE_IN_TASK,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.make_details = make_details,
};
