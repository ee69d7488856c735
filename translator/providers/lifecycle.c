// SPDX-License-Identifier: GPL-2.0-or-later
/* begin, end, their visits to threads, error and never. The first parameter is the sequence number.
 */
#include "translator/providers/provider.h"

static void add_begin_forms(struct form_table *table)
{
	form_table_add(table, "begin", 0, 0);
	form_table_add(table, "begin(N)", 0, 0);
}

static void add_end_forms(struct form_table *table)
{
	form_table_add(table, "end", 0, 0);
	form_table_add(table, "end(N)", 0, 0);
}

static void add_begin_threads_form(struct form_table *table)
{
	form_table_add(table, "begin.thread", 0, 0);
}

static void add_end_threads_form(struct form_table *table)
{
	form_table_add(table, "end.thread", 0, 0);
}

static void add_error_forms(struct form_table *table)
{
	form_table_add(table, "error", 0, 0);
	form_table_add(table, "error(N)", 0, 0);
}

static void add_never_form(struct form_table *table)
{
	form_table_add(table, "never", 0, 0);
}

static void find_sequence(struct site_request *request, GError **error G_GNUC_UNUSED)
{
	const struct probe_point *point = request->point;

	site_request_add(request, point, NULL, 0)->parameters[0] =
		point_number(point, point->components.items[0].name, 0);
}

const struct provider begin_provider = {
	.runtime_symbol = "spile_begin_provider",
	.context = CONTEXT_SLEEPABLE,
	.add_forms = add_begin_forms,
	.find_sites = find_sequence,
};

const struct provider end_provider = {
	.runtime_symbol = "spile_end_provider",
	.context = CONTEXT_SLEEPABLE,
	.add_forms = add_end_forms,
	.find_sites = find_sequence,
};

const struct provider begin_threads_provider = {
	.runtime_symbol = "spile_begin_threads_provider",
	.context = CONTEXT_SLEEPABLE,
	.add_forms = add_begin_threads_form,
};

const struct provider end_threads_provider = {
	.runtime_symbol = "spile_end_threads_provider",
	.context = CONTEXT_SLEEPABLE,
	.add_forms = add_end_threads_form,
};

const struct provider error_provider = {
	.runtime_symbol = "spile_error_provider",
	.context = CONTEXT_SLEEPABLE,
	.add_forms = add_error_forms,
	.find_sites = find_sequence,
};

const struct provider never_provider = {
	.context = CONTEXT_SLEEPABLE,
	.add_forms = add_never_form,
};
