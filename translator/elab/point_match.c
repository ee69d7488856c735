// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/elab/point_match.h"

#include <fnmatch.h>
#include <string.h>

struct components {
	const struct point_component *at, *end;
};

static bool arguments_match(const struct expr *written, const struct expr *wanted)
{
	if (!written || !wanted)
		return written == wanted;
	if (written->type != wanted->type)
		return false;
	if (wanted->kind == EXPR_WILDCARD)
		return true;
	return wanted->kind == EXPR_NUMBER ? written->number == wanted->number :
					     !strcmp(written->text, wanted->text);
}

static bool names_match(const char *pattern, const char *name)
{
	return strchr(pattern, '*') ? !fnmatch(pattern, name, 0) : !strcmp(pattern, name);
}

/* `arguments` receives the written argument for each of the name's components. */
static bool match(struct components written, struct components name, struct expr **arguments)
{
	if (written.at == written.end || name.at == name.end)
		return written.at == written.end && name.at == name.end;

	const struct point_component *pattern = written.at++;

	if (!strstr(pattern->name, "**")) {
		*arguments = pattern->argument;
		return names_match(pattern->name, name.at->name) &&
		       arguments_match(pattern->argument, name.at->argument) &&
		       match(written, (struct components){ name.at + 1, name.end }, arguments + 1);
	}

	/* "**" crosses dots, so this component can stand for several of the name's. */
	g_autoptr(GString) joined = g_string_new(NULL);

	for (; name.at != name.end; name.at++, arguments++) {
		g_string_append_printf(joined, "%s%s", joined->len ? "." : "", name.at->name);
		*arguments = pattern->argument;
		if (names_match(pattern->name, joined->str) &&
		    arguments_match(pattern->argument, name.at->argument) &&
		    match(written, (struct components){ name.at + 1, name.end }, arguments + 1))
			return true;
		if (name.at->argument)
			break;
		*arguments = NULL;
	}
	return false;
}

static bool match_start(const struct probe_point *written, uint32_t count,
			const struct probe_point *name, struct expr **arguments)
{
	const struct point_component *from = written->components.items,
				     *against = name->components.items;

	return match((struct components){ from, from + count },
		     (struct components){ against, against + name->components.count }, arguments);
}

bool point_matches(const struct probe_point *written, uint32_t count,
		   const struct probe_point *name)
{
	g_autofree struct expr **arguments = g_new0(struct expr *, name->components.count);

	return match_start(written, count, name, arguments);
}

struct probe_point *point_match(struct arena *arena, const struct probe_point *written,
				uint32_t count, const struct probe_point *name)
{
	const struct point_component *against = name->components.items;
	g_autofree struct expr **arguments = g_new0(struct expr *, name->components.count);

	if (!match_start(written, count, name, arguments))
		return NULL;

	struct probe_point *matched = ARENA_NEW(arena, struct probe_point);

	matched->at = written->at;
	for (uint32_t i = 0; i < name->components.count; i++)
		LIST_APPEND(arena, matched->components,
			    ((struct point_component){ against[i].name, arguments[i] }));
	return matched;
}

const char *point_start_pattern(struct arena *arena, const struct probe_point *written)
{
	const char *first = written->components.items[0].name;

	/* What follows a wildcard here may stand for a later component. */
	return strstr(first, "**") ? arena_strndup(arena, first, strcspn(first, "*") + 1) : first;
}

bool point_may_start_with(const struct probe_point *name, const char *start)
{
	return names_match(start, name->components.items[0].name);
}

bool point_has_wildcard(const struct probe_point *point)
{
	LIST_FOR_EACH(component, point->components)
		if (strchr(component.name, '*'))
			return true;
	return false;
}

bool point_has_idle_suffix(const struct probe_point *point)
{
	const struct point_component *parts = point->components.items;
	const uint32_t count = point->components.count;
	const bool on_syscall = g_str_has_suffix(parts[0].name, "syscall");

	if (count < 3 || strstr(parts[1].name, "**"))
		return false;

	const struct point_component last = parts[count - 1];
	const char *before = parts[count - 2].name;

	if (!strcmp(last.name, "maxactive"))
		return on_syscall && !strcmp(before, "return") && last.argument &&
		       last.argument->kind == EXPR_NUMBER;
	if (strcmp(last.name, "call") != 0 || last.argument)
		return false;
	return on_syscall ? count == 3 :
			    location_is_from(point->at, SOURCE_SPILE) &&
				    (!strcmp(before, "call") || !strcmp(before, "trace"));
}
