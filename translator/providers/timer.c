// SPDX-License-Identifier: GPL-2.0-or-later
/* Interval timers. A form's data is its unit; a site's parameters are its interval and spread. */
#include "translator/providers/provider.h"

#include <inttypes.h>

#define NANOSECONDS_PER_SECOND INT64_C(1000000000)
#define LONGEST_INTERVAL (NANOSECONDS_PER_SECOND * 1000000000)

enum {
	SHORTEST_INTERVAL = 100000,
	UNIT_HERTZ = 0,
	UNIT_TICK = -1,
};

static void add_forms(struct form_table *table)
{
	static const struct {
		const char *name;
		int64_t nanoseconds;
	} units[] = {
		{ "s", NANOSECONDS_PER_SECOND },
		{ "sec", NANOSECONDS_PER_SECOND },
		{ "ms", 1000000 },
		{ "msec", 1000000 },
		{ "us", 1000 },
		{ "usec", 1000 },
		{ "ns", 1 },
		{ "nsec", 1 },
		{ "jiffies", UNIT_TICK },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
		const char *plain = arena_printf(table->arena, "timer.%s(N)", units[i].name);

		form_table_add(table, plain, units[i].nanoseconds, 0);
		form_table_add(table, arena_printf(table->arena, "%s.randomize(N)", plain),
			       units[i].nanoseconds, 0);
	}
	form_table_add(table, "timer.hz(N)", UNIT_HERTZ, 0);
}

static void find_interval(struct site_request *request, GError **error G_GNUC_UNUSED)
{
	struct compilation *compilation = request->compilation;
	const struct probe_point *point = request->point;
	const int64_t unit = request->form->data[0] == UNIT_TICK ?
				     NANOSECONDS_PER_SECOND / compilation_tick_rate(compilation) :
				     request->form->data[0];
	const struct expr *amount = point->components.items[1].argument;
	const struct expr *spread =
		point->components.count > 2 ? point->components.items[2].argument : NULL;
	const int64_t least = unit == UNIT_HERTZ ? 1 : (SHORTEST_INTERVAL + unit - 1) / unit;
	const int64_t most = unit == UNIT_HERTZ ? NANOSECONDS_PER_SECOND / SHORTEST_INTERVAL :
						  LONGEST_INTERVAL / unit;

	if (amount->number < least || amount->number > most) {
		semantic_error(compilation, amount->at,
			       "timer.%s takes a number from %" PRId64 " to %" PRId64,
			       point->components.items[1].name, least, most);
		return;
	}
	if (spread && (spread->number < 0 || spread->number > amount->number)) {
		semantic_error(compilation, spread->at,
			       "randomize takes a number from 0 to the interval, %" PRId64,
			       amount->number);
		return;
	}

	struct probe_site *site = site_request_add(request, point, NULL, 0);

	site->parameters[0] = unit == UNIT_HERTZ ? NANOSECONDS_PER_SECOND / amount->number :
						   amount->number * unit;
	site->parameters[1] = spread ? spread->number * unit : 0;
}

const struct provider timer_provider = {
	.runtime_symbol = "spile_timer_provider",
	.context = CONTEXT_INTERRUPT,
	.add_forms = add_forms,
	.find_sites = find_interval,
};
