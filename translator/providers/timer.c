// SPDX-License-Identifier: GPL-2.0-or-later
/* Interval timers, such as timer.ms(N). A form's data is its struct time_unit. */
#include "translator/providers/provider.h"

#include <inttypes.h>

#define NANOSECONDS_PER_SECOND INT64_C(1000000000)
#define LONGEST_INTERVAL (NANOSECONDS_PER_SECOND * 1000000000)

enum {
	SHORTEST_INTERVAL = 100000, /* in nanoseconds, as LONGEST_INTERVAL is */
	UNIT_HERTZ = 0, /* the number is a rate */
	UNIT_TICK = -1, /* the length depends on the kernel's HZ */
};

struct time_unit {
	const char *name;
	int64_t nanoseconds; /* or UNIT_HERTZ or UNIT_TICK */
};

static const struct time_unit units[] = {
	{ "s", NANOSECONDS_PER_SECOND },
	{ "sec", NANOSECONDS_PER_SECOND },
	{ "ms", 1000000 },
	{ "msec", 1000000 },
	{ "us", 1000 },
	{ "usec", 1000 },
	{ "ns", 1 },
	{ "nsec", 1 },
	{ "jiffies", UNIT_TICK },
	{ "hz", UNIT_HERTZ },
};

DEFINE_LAYOUT(spile_timer_details, interval, spread);

static void add_forms(struct form_table *table)
{
	for (const struct time_unit *unit = units; unit < units + G_N_ELEMENTS(units); unit++) {
		const char *plain = arena_printf(table->arena, "timer.%s(N)", unit->name);

		form_table_add(table, plain, unit);
		if (unit->nanoseconds != UNIT_HERTZ)
			form_table_add(table, arena_printf(table->arena, "%s.randomize(N)", plain),
				       unit);
	}
}

static void add_timer(struct site_request *request, int64_t interval, int64_t spread)
{
	struct probe_site *site = site_request_add(request, request->point, NULL, 0);

	site->details = DETAILS(request->arena, spile_timer_details, .interval = interval,
				.spread = spread);
	/* Of two timers that are due at the same instant, the earlier in the table runs first. */
	site->order = (struct site_order){ interval, spread };
}

static void find_interval(struct site_request *request, GError **error G_GNUC_UNUSED)
{
	struct compilation *compilation = request->compilation;
	const struct probe_point *point = request->point;
	const struct time_unit *written = request->form->data;
	const int64_t unit = written->nanoseconds == UNIT_TICK ?
				     NANOSECONDS_PER_SECOND / compilation_tick_rate(compilation) :
				     written->nanoseconds;
	const struct expr *amount = point->components.items[1].argument;
	const struct expr *spread =
		point->components.count > 2 ? point->components.items[2].argument : NULL;
	const int64_t least = unit == UNIT_HERTZ ? 1 : (SHORTEST_INTERVAL + unit - 1) / unit;
	const int64_t most = unit == UNIT_HERTZ ? NANOSECONDS_PER_SECOND / SHORTEST_INTERVAL :
						  LONGEST_INTERVAL / unit;

	if (amount->number < least || amount->number > most) {
		semantic_error(compilation, amount->at,
			       "timer.%s takes a number from %" PRId64 " to %" PRId64,
			       written->name, least, most);
		return;
	}
	if (spread && (spread->number < 0 || spread->number > amount->number)) {
		semantic_error(compilation, spread->at,
			       "randomize takes a number from 0 to the interval, %" PRId64,
			       amount->number);
		return;
	}
	add_timer(request,
		  unit == UNIT_HERTZ ? NANOSECONDS_PER_SECOND / amount->number :
				       amount->number * unit,
		  spread ? spread->number * unit : 0);
}

const struct provider timer_provider = {
	.runtime_symbol = "spile_timer_provider",
	.context = SPILE_IN_INTERRUPT,
	.owner = SPILE_OWNER_NONE,
	.defers_reports = true,
	.add_forms = add_forms,
	.find_sites = find_interval,
};
