// SPDX-License-Identifier: GPL-2.0-or-later
/* What providers share to read a probe point and to make its sites. */
#include "translator/providers/provider.h"
#include "translator/syntax/printer.h"

#include <string.h>

struct probe_site *site_request_add(struct site_request *request, const struct probe_point *point,
				    const void *data, size_t size)
{
	const struct point_form *form = request->form;
	struct probe_site *site = ARENA_NEW(request->arena, struct probe_site);

	*site = (struct probe_site){
		.provider = form->provider,
		.context = form->provider->context,
		.name = point_name(request->arena, point),
		.function_name = "",
		.data = size ? arena_copy(request->arena, data, size) : NULL,
	};
	LIST_APPEND(request->arena, request->sites, site);
	return site;
}

static struct point_component *find_component(const struct probe_point *point, const char *name)
{
	for (uint32_t i = 0; i < point->components.count; i++)
		if (!strcmp(point->components.items[i].name, name))
			return &point->components.items[i];
	return NULL;
}

bool point_has(const struct probe_point *point, const char *component)
{
	return find_component(point, component);
}

static const struct expr *argument_of(const struct probe_point *point, const char *component,
				      enum expr_kind kind)
{
	const struct point_component *found = find_component(point, component);

	return found && found->argument && found->argument->kind == kind ? found->argument : NULL;
}

const char *point_text(const struct probe_point *point, const char *component)
{
	const struct expr *argument = argument_of(point, component, EXPR_STRING);

	return argument ? argument->text : NULL;
}

int64_t point_number(const struct probe_point *point, const char *component, int64_t instead)
{
	const struct expr *argument = argument_of(point, component, EXPR_NUMBER);

	return argument ? argument->number : instead;
}

struct probe_point *point_with(struct arena *arena, const struct probe_point *point,
			       const char *component, const char *text)
{
	struct probe_point *copy = arena_copy(arena, point, sizeof(*point));

	LIST_UNSHARE(arena, copy->components);

	struct point_component *found = find_component(copy, component);

	if (found)
		found->argument = expr_text(arena, EXPR_STRING, point->at, text);
	return copy;
}

const struct site_scope *site_scope_of(struct compilation *compilation, struct probe_site *site)
{
	if (!site->scope) {
		site->scope = ARENA_NEW(compilation->arena, struct site_scope);
		if (site->provider->fill_scope)
			site->provider->fill_scope(compilation, site, site->scope);
	}
	return site->scope;
}

void site_scope_add_word(struct arena *arena, struct site_scope *scope, const char *name,
			 struct ctype *type, int64_t word)
{
	LIST_APPEND(arena, scope->variables.all,
		    ((struct c_variable){
			    name, type, type->name, .is_parameter = true,
			    .pieces = whole_in(arena, formula_leaf(arena, FORMULA_EVENT_WORD, word),
					       false) }));
}
