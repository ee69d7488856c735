// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/analysis/accesses.h"

#include "translator/syntax/walk.h"

struct finder {
	struct walker walker;
	access_visitor *visit;
	void *data;
	const struct stmt *only; /* the one statement to look at, or NULL for all */
	const struct expr *discarded; /* the expression whose value nothing uses */
};

static void visit_variable(const struct finder *finder, const struct expr *reference,
			   uint32_t kinds, expr_list keys)
{
	finder->visit(&(struct access){ reference, reference->reference.variable, kinds, keys },
		      finder->data);
}

static bool is_in_array(const struct expr *expr)
{
	return (expr->kind == EXPR_ELEMENT || expr->kind == EXPR_MEMBERSHIP) &&
	       expr->element.base->kind == EXPR_VARIABLE;
}

/* Visits what is used, which is a variable, an element, C data or NULL. Its keys are only read. */
static void visit_place(struct finder *finder, struct expr *place, uint32_t kinds)
{
	if (!place)
		return;
	if (place->kind == EXPR_VARIABLE) {
		visit_variable(finder, place, kinds, (expr_list){ 0 });
	} else if (!is_in_array(place)) {
		walk_expr_children(&finder->walker, place);
	} else {
		if (expr_is_slice(place))
			visit_variable(finder, place->element.base, kinds | ACCESS_SLICE,
				       (expr_list){ 0 });
		else
			visit_variable(finder, place->element.base, kinds, place->element.keys);
		for (uint32_t i = 0; i < place->element.keys.count; i++)
			walk_expr(&finder->walker, &place->element.keys.items[i]);
	}
}

bool expr_is_addition(const struct expr *expr)
{
	return expr->kind == EXPR_STEP ||
	       (expr->kind == EXPR_ASSIGN &&
		(expr->binary.op == OP_ADD || expr->binary.op == OP_SUBTRACT));
}

static uint32_t kinds_of_change(const struct finder *finder, const struct expr *change)
{
	if (change->kind == EXPR_ASSIGN && change->binary.op == OP_ACCUMULATE)
		return ACCESS_ACCUMULATE;
	if (change == finder->discarded)
		return ACCESS_WRITE | (expr_is_addition(change) ? ACCESS_ADD : 0);
	if (change->kind == EXPR_ASSIGN && change->binary.op == OP_NONE)
		return ACCESS_WRITE;
	return ACCESS_READ | ACCESS_WRITE;
}

static void find_in_expr(struct walker *walker, struct expr **slot)
{
	struct finder *finder = (struct finder *)walker;
	struct expr *expr = *slot;

	if (expr->kind == EXPR_EMBEDDED) {
		LIST_FOR_EACH(read, expr->embedded.reads)
			visit_place(finder, read, ACCESS_READ);
		LIST_FOR_EACH(written, expr->embedded.writes)
			visit_place(finder, written, ACCESS_WRITE);
	} else if (expr_target(expr)) {
		visit_place(finder, expr_target(expr), kinds_of_change(finder, expr));
		if (expr->kind == EXPR_ASSIGN)
			walk_expr(walker, &expr->binary.right);
	} else {
		visit_place(finder, expr, ACCESS_READ);
	}
}

static void find_in_foreach(struct finder *finder, struct stmt *stmt)
{
	visit_place(finder, stmt->each.value, ACCESS_WRITE);
	LIST_FOR_EACH(key, stmt->each.keys)
		visit_place(finder, key, ACCESS_WRITE);
	visit_place(finder, stmt->each.base,
		    ACCESS_READ | ACCESS_FOREACH |
			    (stmt->each.sort.by == SORT_NONE ? 0 : ACCESS_SORT));
	for (uint32_t i = 0; i < stmt->each.slice.count; i++)
		walk_expr(&finder->walker, &stmt->each.slice.items[i]);
	walk_expr(&finder->walker, &stmt->each.limit);
	walk_stmt(&finder->walker, &stmt->each.body);
}

static void find_in_stmt(struct walker *walker, struct stmt **slot)
{
	struct finder *finder = (struct finder *)walker;
	struct stmt *stmt = *slot;

	if (finder->only && stmt != finder->only)
		return;
	if (stmt->kind == STMT_EXPRESSION)
		finder->discarded = stmt->operand;
	if (stmt->kind == STMT_DELETE) {
		visit_place(finder, stmt->operand,
			    ACCESS_DELETE |
				    (stmt->operand->kind == EXPR_VARIABLE ? 0 : ACCESS_WRITE));
	} else if (stmt->kind == STMT_FOREACH) {
		find_in_foreach(finder, stmt);
	} else if (stmt->kind == STMT_TRY) {
		walk_stmt(walker, &stmt->attempt.body);
		visit_place(finder, stmt->attempt.message, ACCESS_WRITE);
		walk_stmt(walker, &stmt->attempt.handler);
	} else {
		walk_stmt_children(walker, stmt);
	}
}

void for_each_access(struct stmt *stmt, access_visitor *visit, void *data)
{
	struct finder finder = { { find_in_expr, find_in_stmt }, visit, data, NULL, NULL };

	walk_stmt(&finder.walker, &stmt);
}

void for_each_own_access(struct stmt *stmt, access_visitor *visit, void *data)
{
	struct finder finder = { { find_in_expr, find_in_stmt }, visit, data, stmt, NULL };

	walk_stmt(&finder.walker, &stmt);
}
