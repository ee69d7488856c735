// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/analysis/accesses.h"

#include "translator/syntax/walk.h"

struct finder {
	struct walker walker;
	access_visitor *visit;
	void *data;
	const struct expr *discarded; /* the expression whose value nothing uses */
};

/*
 * Visits what is changed, which is a variable, an element, C data or NULL. Its keys are only read.
 */
static void visit_target(struct finder *finder, struct expr *target, uint32_t access)
{
	const struct expr *variable = target ? expr_base_variable(target) : NULL;

	if (variable)
		finder->visit(variable, access, finder->data);
	else if (target)
		walk_expr_children(&finder->walker, target);
	for (uint32_t i = 0; variable && variable != target && i < target->element.keys.count; i++)
		walk_expr(&finder->walker, &target->element.keys.items[i]);
}

static uint32_t access_of_change(const struct finder *finder, const struct expr *change)
{
	if (change->kind == EXPR_ASSIGN && change->binary.op == OP_ACCUMULATE)
		return ACCESS_ACCUMULATE;
	if (change == finder->discarded ||
	    (change->kind == EXPR_ASSIGN && change->binary.op == OP_NONE))
		return ACCESS_WRITE;
	return ACCESS_READ | ACCESS_WRITE;
}

static void find_in_expr(struct walker *walker, struct expr **slot)
{
	struct finder *finder = (struct finder *)walker;
	struct expr *expr = *slot;

	if (expr->kind == EXPR_VARIABLE) {
		finder->visit(expr, ACCESS_READ, finder->data);
	} else if (expr->kind == EXPR_EMBEDDED) {
		LIST_FOR_EACH(read, expr->embedded.reads)
			finder->visit(read, ACCESS_READ, finder->data);
		LIST_FOR_EACH(written, expr->embedded.writes)
			finder->visit(written, ACCESS_WRITE, finder->data);
	} else if (expr_target(expr)) {
		visit_target(finder, expr_target(expr), access_of_change(finder, expr));
		if (expr->kind == EXPR_ASSIGN)
			walk_expr(walker, &expr->binary.right);
	} else {
		walk_expr_children(walker, expr);
	}
}

static void find_in_foreach(struct finder *finder, struct stmt *stmt)
{
	visit_target(finder, stmt->each.value, ACCESS_WRITE);
	LIST_FOR_EACH(key, stmt->each.keys)
		visit_target(finder, key, ACCESS_WRITE);
	visit_target(finder, stmt->each.base,
		     ACCESS_READ | (stmt->each.sort.by == SORT_NONE ? 0 : ACCESS_SORT));
	for (uint32_t i = 0; i < stmt->each.slice.count; i++)
		walk_expr(&finder->walker, &stmt->each.slice.items[i]);
	walk_expr(&finder->walker, &stmt->each.limit);
	walk_stmt(&finder->walker, &stmt->each.body);
}

static void find_in_stmt(struct walker *walker, struct stmt **slot)
{
	struct finder *finder = (struct finder *)walker;
	struct stmt *stmt = *slot;

	if (stmt->kind == STMT_EXPRESSION)
		finder->discarded = stmt->operand;
	if (stmt->kind == STMT_DELETE) {
		visit_target(finder, stmt->operand,
			     ACCESS_DELETE |
				     (stmt->operand->kind == EXPR_VARIABLE ? 0 : ACCESS_WRITE));
	} else if (stmt->kind == STMT_FOREACH) {
		find_in_foreach(finder, stmt);
	} else if (stmt->kind == STMT_TRY) {
		walk_stmt(walker, &stmt->attempt.body);
		visit_target(finder, stmt->attempt.message, ACCESS_WRITE);
		walk_stmt(walker, &stmt->attempt.handler);
	} else {
		walk_stmt_children(walker, stmt);
	}
}

void for_each_access(struct stmt *stmt, access_visitor *visit, void *data)
{
	struct finder finder = { { find_in_expr, find_in_stmt }, visit, data, NULL };

	walk_stmt(&finder.walker, &stmt);
}
