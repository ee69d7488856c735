// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/opt/additions.h"

#include "translator/analysis/effects.h"
#include "translator/syntax/printer.h"
#include "translator/syntax/walk.h"

/* In one statement, expressions that print alike mean the same. */
static bool is_same(const struct expr *a, const struct expr *b)
{
	g_autoptr(GString) left = g_string_new(NULL);
	g_autoptr(GString) right = g_string_new(NULL);

	if (a->kind != b->kind)
		return false;
	print_expr(left, a, PRECEDENCE_ASSIGNMENT);
	print_expr(right, b, PRECEDENCE_ASSIGNMENT);
	return g_string_equal(left, right);
}

/* Returns what `sum` adds to `place` or takes from it, or NULL if it is no such sum. */
static struct expr *amount_of(const struct expr *place, const struct expr *sum)
{
	if (sum->kind != EXPR_BINARY || (sum->binary.op != OP_ADD && sum->binary.op != OP_SUBTRACT))
		return NULL;
	if (is_same(place, sum->binary.left))
		return sum->binary.right;
	return sum->binary.op == OP_ADD && is_same(place, sum->binary.right) ? sum->binary.left :
									       NULL;
}

static void rewrite(struct expr *assignment)
{
	const struct expr *base = expr_base_variable(assignment->binary.left);
	struct expr *sum = assignment->binary.right;

	if (!base || base->reference.variable->scope != SCOPE_GLOBAL)
		return;

	struct expr *amount = amount_of(assignment->binary.left, sum);

	/* The keys will be evaluated once, and the global will be read last. */
	if (amount && !expr_is_observable(sum)) {
		assignment->binary.op = sum->binary.op;
		assignment->binary.right = amount;
	}
}

static void visit(struct walker *walker, struct stmt **slot)
{
	struct stmt *stmt = *slot;

	if (stmt->kind != STMT_EXPRESSION)
		walk_stmt_children(walker, stmt);
	else if (stmt->operand->kind == EXPR_ASSIGN && stmt->operand->binary.op == OP_NONE)
		rewrite(stmt->operand);
}

void recognise_additions(struct program *program)
{
	program_walk(program, &(struct walker){ .on_stmt = visit });
}
