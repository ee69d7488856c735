// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/syntax/printer.h"

#include "translator/syntax/intrinsics.h"

#include <inttypes.h>

static void print_stmt(GString *out, const struct stmt *stmt, uint32_t depth);

static void start_line(GString *out, uint32_t depth)
{
	g_string_append_c(out, '\n');
	for (uint32_t i = 0; i < depth; i++)
		g_string_append_c(out, '\t');
}

static void print_optional(GString *out, const char *before, const struct expr *expr,
			   const char *after)
{
	if (expr) {
		g_string_append(out, before);
		print_expr(out, expr, PRECEDENCE_ASSIGNMENT);
	}
	g_string_append(out, after);
}

void print_block(GString *out, const struct stmt *block, uint32_t depth)
{
	g_string_append_c(out, '{');
	if (block->kind == STMT_BLOCK) {
		LIST_FOR_EACH(stmt, block->block) {
			start_line(out, depth + 1);
			print_stmt(out, stmt, depth + 1);
		}
	} else if (block->kind != STMT_EMPTY) {
		start_line(out, depth + 1);
		print_stmt(out, block, depth + 1);
	}
	start_line(out, depth);
	g_string_append_c(out, '}');
}

/* Each branch is printed in braces, so that no "else" can attach to another "if". */
static void print_if(GString *out, const struct stmt *stmt, uint32_t depth)
{
	const struct stmt *otherwise = stmt->branch.otherwise;

	print_optional(out, "if (", stmt->branch.condition, ") ");
	print_block(out, stmt->branch.then, depth);
	if (!otherwise)
		return;
	g_string_append(out, " else ");
	if (otherwise->kind == STMT_IF)
		print_if(out, otherwise, depth);
	else
		print_block(out, otherwise, depth);
}

static void print_loop(GString *out, const struct stmt *stmt, uint32_t depth)
{
	if (stmt->loop.condition && !stmt->loop.start && !stmt->loop.step) {
		print_optional(out, "while (", stmt->loop.condition, ") ");
	} else {
		g_string_append(out, "for (");
		print_optional(out, "", stmt->loop.start, ";");
		print_optional(out, " ", stmt->loop.condition, ";");
		print_optional(out, " ", stmt->loop.step, ") ");
	}
	print_block(out, stmt->loop.body, depth);
}

static void print_foreach(GString *out, const struct stmt *stmt, uint32_t depth)
{
	const struct sort_order sort = stmt->each.sort;
	const char *direction = sort.descending ? "-" : "+";

	g_string_append(out, "foreach (");
	print_optional(out, "", stmt->each.value, stmt->each.value ? " = [" : "[");
	for (uint32_t i = 0; i < stmt->each.keys.count; i++)
		print_optional(out, i ? ", " : "", stmt->each.keys.items[i],
			       sort.by == SORT_KEY && sort.key == i ? direction : "");
	print_optional(out, "] in ", stmt->each.base, "");
	if (stmt->each.slice.count) {
		g_string_append_c(out, '[');
		print_expr_list(out, stmt->each.slice);
		g_string_append_c(out, ']');
	}
	if (sort.extractor == BUILTIN_PERCENTILE)
		g_string_append_printf(out,
				       " @percentile(%" G_GINT64_FORMAT ", %" G_GINT64_FORMAT ")%s",
				       sort.part, sort.whole, direction);
	else if (sort.by == SORT_VALUE)
		g_string_append_printf(out, "%s%s%s", sort.extractor ? " " : "",
				       builtins[sort.extractor].name, direction);
	print_optional(out, " limit ", stmt->each.limit, ") ");
	print_block(out, stmt->each.body, depth);
}

static void print_stmt(GString *out, const struct stmt *stmt, uint32_t depth)
{
	switch (stmt->kind) {
	case STMT_EMPTY:
		g_string_append_c(out, ';');
		break;
	case STMT_BLOCK:
		print_block(out, stmt, depth);
		break;
	case STMT_EXPRESSION:
		print_optional(out, "", stmt->operand, ";");
		break;
	case STMT_IF:
		print_if(out, stmt, depth);
		break;
	case STMT_FOR:
		print_loop(out, stmt, depth);
		break;
	case STMT_FOREACH:
		print_foreach(out, stmt, depth);
		break;
	case STMT_TRY:
		g_string_append(out, "try ");
		print_block(out, stmt->attempt.body, depth);
		g_string_append(out, " catch");
		print_optional(out, " (", stmt->attempt.message,
			       stmt->attempt.message ? ") " : " ");
		print_block(out, stmt->attempt.handler, depth);
		break;
	case STMT_RETURN:
	case STMT_DELETE:
		g_string_append(out, stmt->kind == STMT_RETURN ? "return" : "delete");
		print_optional(out, " ", stmt->operand, ";");
		break;
	case STMT_NEXT:
		g_string_append(out, "next;");
		break;
	case STMT_BREAK:
		g_string_append(out, "break;");
		break;
	case STMT_CONTINUE:
		g_string_append(out, "continue;");
		break;
	}
}

void print_point_name(GString *out, const struct probe_point *point)
{
	for (uint32_t i = 0; i < point->components.count; i++) {
		const struct point_component *component = &point->components.items[i];

		g_string_append_printf(out, "%s%s", i ? "." : "", component->name);
		print_optional(out, "(", component->argument, component->argument ? ")" : "");
	}
}

const char *point_name(struct arena *arena, const struct probe_point *point)
{
	GString *name = g_string_new(NULL);

	print_point_name(name, point);
	return arena_take_string(arena, name);
}

void print_points(GString *out, point_list points)
{
	for (uint32_t i = 0; i < points.count; i++) {
		const struct probe_point *point = points.items[i];

		g_string_append(out, i ? ", " : "");
		print_point_name(out, point);
		g_string_append(out, point->sufficient ? "!" : point->optional ? "?" : "");
		print_optional(out, " if (", point->condition, point->condition ? ")" : "");
	}
}

const char *type_keyword(enum value_type type)
{
	static const char *const keywords[] = { [TYPE_UNKNOWN] = "unknown",
						[TYPE_NUMBER] = "long",
						[TYPE_STRING] = "string",
						[TYPE_AGGREGATE] = "stats" };

	return keywords[type];
}

static void print_typed_name(GString *out, const char *name, enum value_type type)
{
	g_string_append(out, name);
	if (type != TYPE_UNKNOWN)
		g_string_append_printf(out, ":%s", type_keyword(type));
}

void print_global(GString *out, const struct variable *global)
{
	g_string_append_printf(out, "%sglobal %s%s", global->is_private ? "private " : "",
			       global->name, global->wraps ? "%" : "");
	if (global->size)
		g_string_append_printf(out, "[%" PRId64 "]", global->size);
	print_optional(out, " = ", global->initial, ";");
}

void print_function_head(GString *out, const struct function *function)
{
	g_string_append(out, function->is_private ? "private function " : "function ");
	print_typed_name(out, function->name, function->type);
	g_string_append_c(out, '(');
	for (uint32_t i = 0; i < function->parameters.count; i++) {
		g_string_append(out, i ? ", " : "");
		print_typed_name(out, function->parameters.items[i]->name,
				 function->parameters.items[i]->type);
	}
	g_string_append_c(out, ')');
	if (function->priority)
		g_string_append_printf(out, ":%" PRId64, function->priority);
}

void print_function(GString *out, const struct function *function)
{
	print_function_head(out, function);
	g_string_append_c(out, ' ');
	if (function->embedded)
		g_string_append_printf(out, "%%{%s%%}", function->embedded->embedded.text);
	else if (function->intrinsic)
		g_string_append_printf(out, "@runtime(\"%s\")",
				       function->intrinsic->signature->symbol);
	else
		print_block(out, function->routine.body, 0);
	g_string_append_c(out, '\n');
}

static void print_alias(GString *out, const struct alias *alias)
{
	g_string_append(out, "probe ");
	print_point_name(out, alias->name);
	g_string_append(out, alias->prologue ? " = " : " += ");
	print_points(out, alias->points);
	g_string_append_c(out, ' ');
	if (alias->prologue)
		print_block(out, alias->prologue, 0);
	g_string_append(out, alias->prologue && alias->epilogue ? ", " : "");
	if (alias->epilogue)
		print_block(out, alias->epilogue, 0);
	g_string_append_c(out, '\n');
}

void print_file(GString *out, const struct script_file *file)
{
	LIST_FOR_EACH(code, file->embedded)
		print_optional(out, "", code, "\n");
	LIST_FOR_EACH(global, file->globals) {
		print_global(out, global);
		g_string_append_c(out, '\n');
	}
	LIST_FOR_EACH(function, file->functions)
		print_function(out, function);
	LIST_FOR_EACH(alias, file->aliases)
		print_alias(out, alias);
	LIST_FOR_EACH(probe, file->probes) {
		g_string_append(out, "probe ");
		print_points(out, probe->points);
		g_string_append_c(out, ' ');
		print_block(out, probe->body, 0);
		g_string_append_c(out, '\n');
	}
}

char *point_name_without_arguments(const struct probe_point *point)
{
	GString *name = g_string_new(NULL);

	LIST_FOR_EACH(component, point->components)
		g_string_append_printf(name, "%s%s", name->len ? "." : "", component.name);
	return g_string_free(name, FALSE);
}
