// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/analysis/wanted_values.h"

#include "translator/analysis/effects.h"
#include "translator/syntax/walk.h"

struct finder {
	struct walker walker;
	GHashTable *written, *wanted; /* sets of variables */
};

/* `target` is a variable, an element, C data or NULL. */
static void note_change(struct finder *finder, struct expr *target, bool is_wanted)
{
	const struct expr *base = target ? expr_base_variable(target) : NULL;

	if (!base) {
		walk_expr(&finder->walker, &target);
		return;
	}
	g_hash_table_add(finder->written, base->reference.variable);
	if (is_wanted)
		g_hash_table_add(finder->wanted, base->reference.variable);
	if (target->kind == EXPR_ELEMENT)
		LIST_FOR_EACH(key, target->element.keys)
			walk_expr(&finder->walker, &key);
}

static void visit_change(struct finder *finder, struct expr *change, bool uses_result)
{
	const bool is_assignment = change->kind == EXPR_ASSIGN;
	const bool ignores_old_value = is_assignment && (change->binary.op == OP_NONE ||
							 change->binary.op == OP_ACCUMULATE);

	note_change(finder, expr_target(change), uses_result && !ignores_old_value);
	if (is_assignment)
		walk_expr(&finder->walker, &change->binary.right);
}

/* Visits an expression whose value is used. */
static void visit_used(struct walker *walker, struct expr **slot)
{
	struct finder *finder = (struct finder *)walker;
	struct expr *expr = *slot;

	if (expr_target(expr)) {
		visit_change(finder, expr, true);
	} else if (expr->kind == EXPR_EMBEDDED) {
		LIST_FOR_EACH(read, expr->embedded.reads)
			walk_expr(walker, &read);
		LIST_FOR_EACH(written, expr->embedded.writes)
			note_change(finder, written, false);
	} else if (expr->kind == EXPR_VARIABLE) {
		g_hash_table_add(finder->wanted, expr->reference.variable);
	} else {
		walk_expr_children(walker, expr);
	}
}

static void visit_unused(struct finder *finder, struct expr *expr);

static void visit_test(struct finder *finder, struct expr *test, bool decides_something)
{
	if (decides_something)
		walk_expr(&finder->walker, &test);
	else
		visit_unused(finder, test);
}

/* Visits an expression, which may be NULL, that is evaluated only for its effects. */
static void visit_unused(struct finder *finder, struct expr *expr)
{
	if (!expr || expr->kind == EXPR_VARIABLE)
		return;
	if (expr_target(expr)) {
		visit_change(finder, expr, false);
	} else if (expr->kind == EXPR_UNARY) {
		visit_unused(finder, expr->unary.operand);
	} else if (expr->kind == EXPR_BINARY) {
		visit_test(finder, expr->binary.left,
			   (expr->binary.op == OP_AND || expr->binary.op == OP_OR) &&
				   expr_is_observable(expr->binary.right));
		visit_unused(finder, expr->binary.right);
	} else if (expr->kind == EXPR_TERNARY) {
		visit_test(finder, expr->ternary.condition,
			   expr_is_observable(expr->ternary.then) ||
				   expr_is_observable(expr->ternary.otherwise));
		visit_unused(finder, expr->ternary.then);
		visit_unused(finder, expr->ternary.otherwise);
	} else if (expr->kind == EXPR_PRINT && expr->print.style->to_string) {
		LIST_FOR_EACH(argument, expr->print.arguments)
			visit_unused(finder, argument);
	} else if (expr->kind == EXPR_CALL && !expr->call.function->routine.effects.observable) {
		LIST_FOR_EACH(argument, expr->call.arguments)
			visit_unused(finder, argument);
	} else {
		walk_expr(&finder->walker, &expr);
	}
}

static bool leaves_block(const struct stmt *stmt)
{
	return stmt->kind == STMT_NEXT || stmt->kind == STMT_RETURN || stmt->kind == STMT_BREAK ||
	       stmt->kind == STMT_CONTINUE;
}

static void visit_block(struct walker *walker, struct stmt *block)
{
	LIST_FOR_EACH(stmt, block->block) {
		walk_stmt(walker, &stmt);
		if (leaves_block(stmt))
			return;
	}
}

/* Under -u, a literal condition has not been folded. */
static void visit_if(struct finder *finder, struct stmt *stmt)
{
	struct expr *condition = stmt->branch.condition;
	const bool is_literal = condition->kind == EXPR_NUMBER;

	visit_test(finder, condition,
		   !stmt_is_empty(stmt->branch.then) || !stmt_is_empty(stmt->branch.otherwise));
	if (!is_literal || condition->number)
		walk_stmt(&finder->walker, &stmt->branch.then);
	if (!is_literal || !condition->number)
		walk_stmt(&finder->walker, &stmt->branch.otherwise);
}

static void visit_foreach(struct finder *finder, struct stmt *stmt)
{
	note_change(finder, stmt->each.value, false);
	LIST_FOR_EACH(key, stmt->each.keys)
		note_change(finder, key, false);
	if (stmt_is_empty(stmt->each.body))
		return;
	walk_expr(&finder->walker, &stmt->each.base);
	LIST_FOR_EACH(key, stmt->each.slice)
		walk_expr(&finder->walker, &key);
	walk_expr(&finder->walker, &stmt->each.limit);
	walk_stmt(&finder->walker, &stmt->each.body);
}

static void visit_stmt(struct walker *walker, struct stmt **slot)
{
	struct finder *finder = (struct finder *)walker;
	struct stmt *stmt = *slot;

	switch (stmt->kind) {
	case STMT_BLOCK:
		visit_block(walker, stmt);
		break;
	case STMT_EXPRESSION:
		visit_unused(finder, stmt->operand);
		break;
	case STMT_IF:
		visit_if(finder, stmt);
		break;
	case STMT_FOR:
		visit_unused(finder, stmt->loop.start);
		visit_test(finder, stmt->loop.condition,
			   stmt->loop.step || !stmt_is_empty(stmt->loop.body) ||
				   expr_is_observable(stmt->loop.condition));
		visit_unused(finder, stmt->loop.step);
		walk_stmt(walker, &stmt->loop.body);
		break;
	case STMT_FOREACH:
		visit_foreach(finder, stmt);
		break;
	case STMT_TRY:
		walk_stmt(walker, &stmt->attempt.body);
		note_change(finder, stmt->attempt.message, false);
		walk_stmt(walker, &stmt->attempt.handler);
		break;
	default:
		walk_stmt_children(walker, stmt);
		break;
	}
}

variable_list find_unwanted_globals(struct arena *arena, struct program *program)
{
	g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
	struct finder finder = { { visit_used, visit_stmt }, written, wanted };
	variable_list unwanted = { 0 };

	program_walk(program, &finder.walker);
	LIST_FOR_EACH(global, program->globals)
		if (location_is_from(global->at, SOURCE_USER) && !global->is_never_shown &&
		    g_hash_table_contains(written, global) &&
		    !g_hash_table_contains(wanted, global))
			LIST_APPEND(arena, unwanted, global);
	return unwanted;
}
