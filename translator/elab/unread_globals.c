// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/elab/unread_globals.h"

#include "translator/analysis/wanted_values.h"
#include "translator/elab/handlers.h"
#include "translator/syntax/parse.h"
#include "translator/syntax/walk.h"

/*
 * Gives generated code the location of a global's declaration, so that it sees the names that the
 * user's code sees there.
 */
struct relocator {
	struct walker walker;
	struct location to;
};

static void relocate_expr(struct walker *walker, struct expr **slot)
{
	(*slot)->at = ((struct relocator *)walker)->to;
	walk_expr_children(walker, *slot);
}

static const char *conversion_for(enum value_type type)
{
	return type == TYPE_STRING ? "\\\"%s\\\"" : "%d";
}

/* `label` is the start of a format, and `keys` are its arguments, each with a comma before it. */
static void append_printf(GString *out, const struct variable *global, const char *label,
			  const char *keys, const char *place)
{
	if (global->type != TYPE_AGGREGATE)
		g_string_append_printf(out, "printf(\"%s=%s\\n\"%s, %s)", label,
				       global->holds_pointer ? "%#x" : conversion_for(global->type),
				       keys, place);
	else
		g_string_append_printf(
			out,
			"if (@count(%3$s)) printf(\"%1$s @count=%%d @min=%%d @max=%%d @sum=%%d @avg=%%d\\n\"%2$s, "
			"@count(%3$s), @min(%3$s), @max(%3$s), @sum(%3$s), @avg(%3$s)) "
			"else printf(\"%1$s @count=0x0\\n\"%2$s)",
			label, keys, place);
}

static void append_array(GString *out, struct arena *arena, const struct variable *global,
			 uint32_t number)
{
	g_autoptr(GString) label = g_string_new(global->name);
	g_autoptr(GString) keys = g_string_new(NULL);

	for (uint32_t i = 0; i < global->key_count; i++) {
		g_string_append_printf(label, "%s%s", i ? "," : "[",
				       conversion_for(global->key_types[i]));
		g_string_append_printf(keys, ", __key$%u$%u", number, i);
	}
	g_string_append_printf(out, "foreach ([%s] in %s-) ", keys->str + 1, global->name);
	append_printf(out, global, g_string_append_c(label, ']')->str, keys->str,
		      arena_printf(arena, "%s[%s]", global->name, keys->str + 1));
}

static struct stmt *display_for(struct compilation *compilation, const struct variable *global,
				uint32_t number)
{
	g_autoptr(GString) text = g_string_new(NULL);

	if (global->key_count)
		append_array(text, compilation->arena, global, number);
	else
		append_printf(text, global, global->name, "", global->name);

	struct stmt *display = parse_generated(compilation, text->str);
	struct relocator relocator = { { .on_expr = relocate_expr }, global->at };

	walk_stmt(&relocator.walker, &display);
	return display;
}

bool show_unread_globals(struct name_resolver *resolver)
{
	struct compilation *compilation = resolver->scope->compilation;
	struct probe_point end = { .at = { 0 } };
	struct probe probe = { .body = stmt_sequence(compilation->arena, NULL, NULL) };
	const variable_list unread =
		find_unwanted_globals(compilation->arena, resolver->scope->program);

	LIST_FOR_EACH(global, unread)
		if (scope_has_source(resolver->scope, global->at.source))
			LIST_APPEND(compilation->arena, probe.body->block,
				    display_for(compilation, global, probe.body->block.count));
	if (!probe.body->block.count)
		return false;
	LIST_APPEND(compilation->arena, end.components, ((struct point_component){ "end", NULL }));
	LIST_APPEND(compilation->arena, probe.points, &end);
	add_handlers(resolver->scope, &resolver->forms, &probe);
	resolve_names(resolver);
	return true;
}
