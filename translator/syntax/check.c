// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules of syntax that are easier to check on the tree than in the grammar. */
#include "translator/syntax/parse.h"
#include "translator/syntax/walk.h"

struct checker {
	struct walker walker;
	struct compilation *compilation;
	bool in_function;
	/* The one child of the last node that may be a histogram. */
	const struct expr *allowed_histogram;
};

static void check_expr(struct walker *walker, struct expr **slot)
{
	struct checker *checker = (struct checker *)walker;
	struct expr *expr = *slot;

	if (expr_is_histogram(expr) && expr != checker->allowed_histogram)
		parse_error(checker->compilation, expr->at, "a histogram is not a value")->hint =
			"print it on its own, index it with [ ], or loop over it with foreach";
	if (expr->kind == EXPR_ELEMENT || expr->kind == EXPR_MEMBERSHIP)
		checker->allowed_histogram = expr->element.base;
	if (expr->kind == EXPR_PRINT && expr->print.arguments.count == 1 &&
	    !expr->print.style->has_format)
		checker->allowed_histogram = expr->print.arguments.items[0];
	walk_expr_children(walker, expr);
}

static void check_stmt(struct walker *walker, struct stmt **slot)
{
	struct checker *checker = (struct checker *)walker;
	struct stmt *stmt = *slot;

	if (stmt->kind == STMT_RETURN && !checker->in_function)
		parse_error(checker->compilation, stmt->at, "'return' belongs in a function")
			->hint = "'next' leaves a probe's handler";
	if (stmt->kind == STMT_FOREACH)
		checker->allowed_histogram = stmt->each.base;
	walk_stmt_children(walker, stmt);
}

static void check_unique(struct compilation *compilation, variable_list variables, const char *what)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	LIST_FOR_EACH(variable, variables)
		if (!g_hash_table_add(seen, (char *)variable->name))
			parse_error(compilation, variable->at, "the %s '%s' is declared twice",
				    what, variable->name);
}

void check_syntax(struct compilation *compilation, const struct script_file *file)
{
	struct checker checker = { { check_expr, check_stmt }, compilation, false, NULL };

	check_unique(compilation, file->globals, "global");
	LIST_FOR_EACH(probe, file->probes)
		walk_stmt(&checker.walker, &probe->body);
	LIST_FOR_EACH(alias, file->aliases) {
		walk_stmt(&checker.walker, &alias->prologue);
		walk_stmt(&checker.walker, &alias->epilogue);
	}
	checker.in_function = true;
	LIST_FOR_EACH(function, file->functions) {
		check_unique(compilation, function->parameters, "parameter");
		walk_stmt(&checker.walker, &function->routine.body);
	}
}
