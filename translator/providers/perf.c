// SPDX-License-Identifier: GPL-2.0-or-later
/* perf events: perf.type(N).config(N), and timer.profile, which samples the CPU's clock. */
#include "lib/base/failure.h"
#include "translator/providers/programs.h"

#include <linux/perf_event.h>

enum {
	DEFAULT_PERIOD = 1000000,
	HIGHEST_FREQUENCY = 100000
};

/* A site's data. Its members are those of struct spile_perf_details. */
struct sampling {
	struct watch watch;
	bool is_watched;
	int64_t type, config, period;
	bool is_frequency;
	uint32_t example;
};

DEFINE_LAYOUT(spile_perf_details, watch, is_watched, type, config, period, is_frequency, example);

static void add_forms(struct form_table *table)
{
	form_table_add_all(table, (const char *const[]){ "perf.type(N)", NULL },
			   (const char *const[]){
				   "config(N)", "config(N).sample(N)", "config(N).hz(N)",
				   "config(N).process", "config(N).process(S)",
				   "config(N).sample(N).process", "config(N).sample(N).process(S)",
				   "config(N).hz(N).process", "config(N).hz(N).process(S)", NULL });
	form_table_add(table, "timer.profile", NULL);
	form_table_add(table, "timer.profile.tick", NULL);
	form_table_add(table, "timer.profile.freq.hz(N)", NULL);
}

static void find_sites(struct site_request *request, GError **error)
{
	const struct probe_point *point = request->point;
	const bool is_frequency = point_has(point, "hz") || point_has(point, "timer");
	const char *program = point_text(point, "process");
	struct sampling sampling = {
		.is_watched = point_has(point, "process"),
		.type = point_number(point, "type", PERF_TYPE_SOFTWARE),
		.config = point_number(point, "config", PERF_COUNT_SW_CPU_CLOCK),
		.period = is_frequency ? point_number(point, "hz",
						      compilation_tick_rate(request->compilation)) :
					 point_number(point, "sample", DEFAULT_PERIOD),
		.is_frequency = is_frequency,
		.example = request->compilation->script_number,
	};

	if (sampling.period < 1 || (is_frequency && sampling.period > HIGHEST_FREQUENCY))
		semantic_error(request->compilation, point->at,
			       is_frequency ? "hz takes a number from 1 to 100000" :
					      "sample takes a positive number");
	else if (!program ||
		 (sampling.watch.program = find_user_file(request->compilation, program, error)))
		site_request_add(request, point, &sampling, sizeof(sampling));
}

static struct details make_details(struct compilation *compilation,
				   const struct program *program G_GNUC_UNUSED,
				   const struct probe_site *site)
{
	const struct sampling *sampling = site->data;

	return DETAILS(compilation->arena, spile_perf_details,
		       .watch = watch_for_runtime(compilation, sampling->watch),
		       .is_watched = sampling->is_watched, .type = (uint32_t)sampling->type,
		       .config = (uint64_t)sampling->config, .period = (uint64_t)sampling->period,
		       .is_frequency = sampling->is_frequency, .example = sampling->example);
}

const struct provider perf_provider = {
	.runtime_symbol = "spile_perf_provider",
	.context = SPILE_IN_ANYTHING,
	.owner = SPILE_OWNER_CURRENT_TASK,
	.fires_concurrently = true,
	.interrupts_programs = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.make_details = make_details,
};
