// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/cli/listing.h"

#include "lib/base/failure.h"
#include "translator/analysis/usage.h"
#include "translator/cdata/cdata.h"
#include "translator/elab/handlers.h"
#include "translator/opt/constants.h"
#include "translator/syntax/printer.h"
#include "translator/types/global_kinds.h"
#include "translator/types/infer.h"

#include <string.h>

static int compare_lines(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void print_sorted(string_list lines, GString *out)
{
	if (lines.count)
		qsort(lines.items, lines.count, sizeof(*lines.items), compare_lines);
	for (uint32_t i = 0; i < lines.count; i++)
		if (!i || strcmp(lines.items[i - 1], lines.items[i]) != 0)
			g_string_append_printf(out, "%s\n", lines.items[i]);
}

/*
 * Runs enough of pass 2 to give the aliases' variables their types. Errors are dropped: an alias
 * may set a variable that cannot be read here, which is no mistake of the user's.
 */
static void find_variable_types(struct name_resolver *resolver)
{
	struct compilation *compilation = resolver->scope->compilation;
	struct program *program = resolver->scope->program;
	struct diagnostic *ignored = NULL;

	compilation->diagnostics.deferred = &ignored;
	resolve_names(resolver);
	classify_globals(compilation, program);
	if (!ignored) {
		specialize_handlers(compilation, program);
		decide_defined(compilation, program, true);
		fold_constants(compilation, program, FOLD_DECIDED_EARLY);
		lower_c_data(compilation, program);
		infer_types(compilation, program);
	}
	count_uses(program);
	compilation->diagnostics.deferred = NULL;
}

static void describe_scope(const struct site_scope *scope, GString *line)
{
	if (scope->has_result && scope->variables.result.name)
		g_string_append_printf(line, " $return:%s", scope->variables.result.type_name);
	if (scope->has_result)
		LIST_FOR_EACH(result, scope->variables.later_results)
			g_string_append_printf(line, " $%s:%s", result.name, result.type_name);
	LIST_FOR_EACH(variable, scope->variables.all)
		if (!variable.problem && *variable.name)
			g_string_append_printf(line, " $%s:%s", variable.name, variable.type_name);
}

static const char *describe_site(struct compilation *compilation, struct probe_site *site)
{
	if (!compilation->options->lists_variables)
		return site->listed_name;

	GString *line = g_string_new(site->listed_name);

	for (uint32_t i = 0; site->handler && i < site->handler->routine.locals.count; i++) {
		const struct variable *local = site->handler->routine.locals.items[i];

		if (local->writes && local->type != TYPE_UNKNOWN &&
		    !g_str_has_prefix(local->name, "__"))
			g_string_append_printf(line, " %s:%s", local->name,
					       type_keyword(local->type));
	}
	describe_scope(site_scope_of(compilation, site), line);
	return arena_take_string(compilation->arena, line);
}

bool list_points(struct name_resolver *resolver, const struct script_file *script, GString *out,
		 GError **error)
{
	struct scope *scope = resolver->scope;
	string_list lines = { 0 };

	if (script->probes.count != 1)
		return fail(error, "-l needs a probe point, such as 'syscall.*'");

	const found_site_list found =
		expand_points(scope, &resolver->forms, script->probes.items[0]->points);

	if (found.count && scope->compilation->options->lists_variables) {
		add_handlers_for_listing(scope, script->probes.items[0], found);
		resolver->files_done = scope->program->files.count;
		find_variable_types(resolver);
	}
	LIST_FOR_EACH(one, found)
		LIST_APPEND(scope->compilation->arena, lines,
			    describe_site(scope->compilation, one.site));
	print_sorted(lines, out);
	return found.count;
}

static const char *describe_form(struct arena *arena, const struct point_form *form)
{
	GString *line = g_string_new(form->spelling);

	g_string_replace(line, "(N)", "(number)", 0);
	g_string_replace(line, "(S)", "(string)", 0);
	return arena_take_string(arena, line);
}

static const char *describe_alias(struct arena *arena, const struct alias *alias)
{
	GString *line = g_string_new(point_name(arena, alias->name));

	g_string_append(line, alias->prologue ? " = " : " += ");
	print_points(line, alias->points);
	return arena_take_string(arena, line);
}

static const char *describe_function(struct arena *arena, const struct function *function)
{
	GString *line = g_string_new(NULL);

	g_string_printf(line, "%s:%s (", function->name, type_keyword(function->type));
	for (uint32_t i = 0; i < function->parameters.count; i++)
		g_string_append_printf(line, "%s%s:%s", i ? ", " : "",
				       function->parameters.items[i]->name,
				       type_keyword(function->parameters.items[i]->type));
	return arena_take_string(arena, g_string_append_c(line, ')'));
}

void dump_library(struct name_resolver *resolver, enum dump dump, GString *out)
{
	struct arena *arena = resolver->scope->compilation->arena;
	const file_list files =
		tapset_find(resolver->scope->tapset,
			    dump == DUMP_FUNCTIONS ? DEFINES_FUNCTION : DEFINES_ALIAS, "*");
	string_list lines = { 0 };

	form_table_fill(&resolver->forms, "*");
	for (uint32_t i = 0; dump == DUMP_PROBE_TYPES && i < resolver->forms.forms.count; i++)
		LIST_APPEND(arena, lines, describe_form(arena, resolver->forms.forms.items[i]));
	LIST_FOR_EACH(file, files) {
		LIST_FOR_EACH(alias, file->aliases)
			if (dump == DUMP_PROBE_ALIASES && point_name(arena, alias->name)[0] != '_')
				LIST_APPEND(arena, lines, describe_alias(arena, alias));
		LIST_FOR_EACH(function, file->functions)
			if (dump == DUMP_FUNCTIONS && !function->is_private &&
			    function->name[0] != '_')
				LIST_APPEND(arena, lines, describe_function(arena, function));
	}
	print_sorted(lines, out);
}
