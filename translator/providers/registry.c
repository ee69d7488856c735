// SPDX-License-Identifier: GPL-2.0-or-later
/* The list of providers, and the table of the forms that they accept. */
#include "translator/providers/provider.h"

#include <fnmatch.h>
#include <string.h>

/* Where the probes of several providers run in one phase of a run, they do so in this order. */
const struct provider *const providers[] = {
	&begin_provider,
	&begin_threads_provider,
	&end_threads_provider,
	&end_provider,
	&error_provider,
	&never_provider,
	&trigger_provider,
	&timer_provider,
	&syscall_provider,
	&kprobe_provider,
	&tracepoint_provider,
	&uprobe_provider,
	&counter_provider,
	&user_watchpoint_provider,
	&task_provider,
	&perf_provider,
	&watchpoint_provider,
	&procfs_provider,
	&netfilter_provider,
	&search_provider,
	&followed_provider,
	&function_name_provider,
	NULL,
};

void form_table_add(struct form_table *table, const char *spelling, const void *data)
{
	struct point_form *form = ARENA_NEW(table->arena, struct point_form);

	*form = (struct point_form){ .provider = table->provider, .data = data };
	form->spelling = arena_strdup(table->arena, spelling);
	for (char *rest = arena_strdup(table->arena, spelling), *part;
	     (part = strsep(&rest, "."));) {
		struct point_component component = { .name = strsep(&part, "(") };

		if (part) {
			component.argument =
				expr_create(table->arena, EXPR_WILDCARD, (struct location){ 0 });
			component.argument->type = *part == 'N' ? TYPE_NUMBER : TYPE_STRING;
		}
		LIST_APPEND(table->arena, form->pattern.components, component);
	}
	LIST_APPEND(table->arena, table->forms, form);
}

void form_table_add_all(struct form_table *table, const char *const *heads,
			const char *const *tails)
{
	for (; *heads; heads++)
		for (const char *const *tail = tails; *tail; tail++)
			form_table_add(table, arena_printf(table->arena, "%s.%s", *heads, *tail),
				       NULL);
}

void form_table_init(struct form_table *table, struct arena *arena)
{
	*table = (struct form_table){ .arena = arena };
	for (const struct provider *const *provider = providers; *provider; provider++) {
		table->provider = *provider;
		if (!table->provider->first_components)
			table->provider->add_forms(table);
	}
}

/* `name` points into a provider's `first_components`, so comparing pointers is enough. */
static void fill_once(struct form_table *table, const struct provider *provider, const char *name)
{
	LIST_FOR_EACH(filled, table->filled)
		if (filled == name)
			return;
	LIST_APPEND(table->arena, table->filled, name);
	table->provider = provider;
	table->first_component = name;
	provider->add_forms(table);
}

void form_table_fill(struct form_table *table, const char *first_component)
{
	for (const struct provider *const *provider = providers; *provider; provider++)
		for (const char *const *name = (*provider)->first_components; name && *name; name++)
			if (!fnmatch(first_component, *name, 0))
				fill_once(table, *provider, *name);
}
