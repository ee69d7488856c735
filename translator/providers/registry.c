#include "translator/providers/provider.h"

#include <string.h>

const struct provider *const providers[] = {
	&begin_provider,   &end_provider, &error_provider, &never_provider, &timer_provider,
	&syscall_provider, NULL,
};

struct point_form *form_table_add(struct form_table *table, const char *spelling, int64_t first,
				  int64_t second)
{
	struct point_form *form = ARENA_NEW(table->arena, struct point_form);

	*form = (struct point_form){ .provider = table->provider, .data = { first, second } };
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
	return form;
}

void form_table_fill(struct form_table *table, struct arena *arena)
{
	*table = (struct form_table){ .arena = arena };
	for (const struct provider *const *provider = providers; *provider; provider++) {
		table->provider = *provider;
		table->provider->add_forms(table);
	}
}
