// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/elab/embedded.h"

#include <string.h>

static const char name_characters[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_$";

bool embedded_is_marked(const struct expr *code, const char *marker)
{
	g_autofree char *comment = g_strdup_printf("/* %s */", marker);

	return strstr(code->embedded.text, comment);
}

bool embedded_mentions(const struct expr *code, const char *word)
{
	return strstr(code->embedded.text, word);
}

bool function_is_stable(const struct function *function)
{
	const struct expr *code = function->embedded;

	return code && !function->parameters.count && !function->fallback &&
	       embedded_is_marked(code, "stable") && embedded_is_marked(code, "pure");
}

static void add_pragmas(struct arena *arena, const struct expr *code, const char *start,
			expr_list *variables)
{
	for (const char *at = code->embedded.text; (at = strstr(at, start));) {
		at += strlen(start);

		const char *name = arena_strndup(arena, at, strspn(at, name_characters));
		bool listed = false;

		LIST_FOR_EACH(variable, *variables)
			listed |= !strcmp(variable->reference.name, name);
		if (!listed)
			LIST_APPEND(arena, *variables, expr_variable(arena, code->at, name));
	}
}

void embedded_list_variables(struct arena *arena, struct expr *code,
			     const struct function *function)
{
	add_pragmas(arena, code, "/* pragma:read:", &code->embedded.reads);
	add_pragmas(arena, code, "/* pragma:write:", &code->embedded.writes);
	for (uint32_t i = 0; function && i < function->parameters.count; i++) {
		const char *name = function->parameters.items[i]->name;

		if (code->embedded.is_body ||
		    embedded_mentions(code, arena_printf(arena, "STAP_ARG_%s", name)))
			LIST_APPEND(arena, code->embedded.reads,
				    expr_variable(arena, code->at, name));
	}
}
