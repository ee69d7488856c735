// SPDX-License-Identifier: GPL-2.0-or-later
/* begin, end, begin.thread, end.thread, error and never. */
#include "translator/providers/provider.h"

static void add_begin_forms(struct form_table *table)
{
	form_table_add(table, "begin", NULL);
	form_table_add(table, "begin(N)", NULL);
}

static void add_end_forms(struct form_table *table)
{
	form_table_add(table, "end", NULL);
	form_table_add(table, "end(N)", NULL);
}

static void add_begin_threads_form(struct form_table *table)
{
	form_table_add(table, "begin.thread", NULL);
}

static void add_end_threads_form(struct form_table *table)
{
	form_table_add(table, "end.thread", NULL);
}

static void add_error_forms(struct form_table *table)
{
	form_table_add(table, "error", NULL);
	form_table_add(table, "error(N)", NULL);
}

static void add_never_form(struct form_table *table)
{
	form_table_add(table, "never", NULL);
}

/* The N of begin(N) is a sequence number, and lower ones run first. */
static void find_sequence(struct site_request *request, GError **error G_GNUC_UNUSED)
{
	const struct probe_point *point = request->point;

	site_request_add(request, point, NULL, 0)->order.major =
		point_number(point, point->components.items[0].name, 0);
}

const struct provider begin_provider = {
	.runtime_symbol = "spile_begin_provider",
	.context = SPILE_IN_SLEEPABLE,
	.add_forms = add_begin_forms,
	.find_sites = find_sequence,
};

const struct provider end_provider = {
	.runtime_symbol = "spile_end_provider",
	.context = SPILE_IN_SLEEPABLE,
	.add_forms = add_end_forms,
	.find_sites = find_sequence,
};

const struct provider begin_threads_provider = {
	.runtime_symbol = "spile_begin_threads_provider",
	.context = SPILE_IN_SLEEPABLE,
	.add_forms = add_begin_threads_form,
};

const struct provider end_threads_provider = {
	.runtime_symbol = "spile_end_threads_provider",
	.context = SPILE_IN_SLEEPABLE,
	.add_forms = add_end_threads_form,
};

const struct provider error_provider = {
	.runtime_symbol = "spile_error_provider",
	.context = SPILE_IN_SLEEPABLE,
	.add_forms = add_error_forms,
	.find_sites = find_sequence,
};

const struct provider never_provider = {
	.context = SPILE_IN_SLEEPABLE,
	.add_forms = add_never_form,
};
