// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/opt/constants.h"

#include "translator/analysis/effects.h"
#include "translator/syntax/walk.h"

#include <string.h>

struct constant_folder {
	struct walker walker;
	struct arena *arena;
	enum folding folding;
	uint32_t string_room;
};

/* Whether `expr` is a number that this round of folding may act on. */
static bool is_decided(const struct constant_folder *folder, const struct expr *expr)
{
	return expr && expr->kind == EXPR_NUMBER &&
	       (folder->folding == FOLD_ALL || expr->decides_early);
}

static struct expr *folded_number(const struct constant_folder *folder, const struct expr *replaced,
				  uint64_t number)
{
	struct expr *expr = expr_number(folder->arena, replaced->at, (int64_t)number);

	expr->decides_early = true;
	return expr;
}

/* Computes as the generated C would. A unary operation takes its operand as `b`, with 0 as `a`. */
static uint64_t compute(enum operation op, int64_t a, int64_t b)
{
	switch (op) {
	case OP_OR:
		return a || b;
	case OP_AND:
		return a && b;
	case OP_BIT_OR:
		return (uint64_t)(a | b);
	case OP_BIT_XOR:
		return (uint64_t)(a ^ b);
	case OP_BIT_AND:
		return (uint64_t)(a & b);
	case OP_SHIFT_LEFT:
		return (uint64_t)a << (b & 63);
	case OP_SHIFT_RIGHT:
		return (uint64_t)(a >> (b & 63));
	case OP_SHIFT_RIGHT_LOGICAL:
		return (uint64_t)a >> (b & 63);
	case OP_ADD:
	case OP_PLUS:
		return (uint64_t)a + (uint64_t)b;
	case OP_SUBTRACT:
	case OP_NEGATE:
		return (uint64_t)a - (uint64_t)b;
	case OP_MULTIPLY:
		return (uint64_t)a * (uint64_t)b;
	case OP_DIVIDE:
		return b == -1 ? 0 - (uint64_t)a : (uint64_t)(a / b);
	case OP_REMAINDER:
		return b == -1 ? 0 : (uint64_t)(a % b);
	case OP_NOT:
		return !b;
	case OP_COMPLEMENT:
		return ~(uint64_t)b;
	default:
		return order_satisfies((a > b) - (a < b), op);
	}
}

/* Whether one operand with this value decides the result, as 0 does for "*". */
static bool absorbs(enum operation op, int64_t number)
{
	return number ? op == OP_OR : op == OP_AND || op == OP_MULTIPLY || op == OP_BIT_AND;
}

static struct expr *fold_strings(const struct constant_folder *folder, struct expr *expr)
{
	const char *left = expr->binary.left->text, *right = expr->binary.right->text;

	if (operations[expr->binary.op].precedence == PRECEDENCE_COMPARISON)
		return folded_number(folder, expr,
				     order_satisfies(strncmp(left, right, folder->string_room),
						     expr->binary.op));
	if (expr->binary.op == OP_CONCATENATE && strlen(left) < folder->string_room)
		return expr_text(folder->arena, EXPR_STRING, expr->at,
				 arena_printf(folder->arena, "%s%s", left, right));
	return expr;
}

static struct expr *fold_binary(const struct constant_folder *folder, struct expr *expr)
{
	struct expr *left = expr->binary.left, *right = expr->binary.right;
	const enum operation op = expr->binary.op;
	const bool left_decided = is_decided(folder, left),
		   right_decided = is_decided(folder, right);

	if (folder->folding == FOLD_ALL && left->kind == EXPR_STRING && right->kind == EXPR_STRING)
		return fold_strings(folder, expr);
	if (op == OP_CONCATENATE || op == OP_OTHERWISE || expr_is_match(expr))
		return expr;
	if (left->kind == EXPR_NUMBER && right->kind == EXPR_NUMBER &&
	    (left_decided || right_decided) &&
	    (right->number || (op != OP_DIVIDE && op != OP_REMAINDER)))
		return folded_number(folder, expr, compute(op, left->number, right->number));
	if (left_decided && absorbs(op, left->number) &&
	    (op == OP_AND || op == OP_OR || !expr_is_observable(right)))
		return folded_number(folder, expr, left->number != 0);
	if (right_decided && absorbs(op, right->number) && !expr_is_observable(left))
		return folded_number(folder, expr, right->number != 0);
	return expr;
}

static void fold_expr(struct walker *walker, struct expr **slot)
{
	const struct constant_folder *folder = (struct constant_folder *)walker;
	struct expr *expr = *slot;

	walk_expr_children(walker, expr);
	if (expr->kind == EXPR_BINARY)
		*slot = fold_binary(folder, expr);
	else if (expr->kind == EXPR_UNARY && is_decided(folder, expr->unary.operand))
		*slot = folded_number(folder, expr,
				      compute(expr->unary.op, 0, expr->unary.operand->number));
	else if (expr->kind == EXPR_TERNARY && is_decided(folder, expr->ternary.condition))
		*slot = expr->ternary.condition->number ? expr->ternary.then :
							  expr->ternary.otherwise;
}

static void fold_stmt(struct walker *walker, struct stmt **slot)
{
	const struct constant_folder *folder = (struct constant_folder *)walker;
	struct stmt *stmt = *slot;

	walk_stmt_children(walker, stmt);
	if (stmt->kind == STMT_IF && is_decided(folder, stmt->branch.condition))
		*slot = stmt->branch.condition->number ? stmt->branch.then : stmt->branch.otherwise;
	else if (stmt->kind == STMT_FOR && is_decided(folder, stmt->loop.condition) &&
		 !stmt->loop.condition->number)
		*slot = stmt->loop.start ? stmt_with_operand(folder->arena, STMT_EXPRESSION,
							     stmt->at, stmt->loop.start) :
					   NULL;
	if (!*slot)
		*slot = stmt_create(folder->arena, STMT_EMPTY, stmt->at);
}

void fold_constants(struct compilation *compilation, struct program *program, enum folding folding)
{
	struct constant_folder folder = { { fold_expr, fold_stmt },
					  compilation->arena,
					  folding,
					  limits_string_room(&compilation->options->limits) };

	program_walk(program, &folder.walker);
}
