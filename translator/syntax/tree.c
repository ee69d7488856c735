// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/syntax/tree.h"

struct expr *expr_create(struct arena *arena, enum expr_kind kind, struct location at)
{
	struct expr *expr = ARENA_NEW(arena, struct expr);

	expr->kind = kind;
	expr->at = at;
	return expr;
}

struct expr *expr_number(struct arena *arena, struct location at, int64_t number)
{
	struct expr *expr = expr_create(arena, EXPR_NUMBER, at);

	expr->type = TYPE_NUMBER;
	expr->number = number;
	return expr;
}

struct expr *expr_text(struct arena *arena, enum expr_kind kind, struct location at,
		       const char *text)
{
	struct expr *expr = expr_create(arena, kind, at);

	expr->type = kind == EXPR_STRING ? TYPE_STRING : TYPE_UNKNOWN;
	expr->text = text;
	return expr;
}

struct expr *expr_embedded(struct arena *arena, struct location at, const char *text)
{
	struct expr *expr = expr_create(arena, EXPR_EMBEDDED, at);

	expr->embedded.text = text;
	return expr;
}

bool expr_is_slice(const struct expr *expr)
{
	if (expr->kind == EXPR_ELEMENT || expr->kind == EXPR_MEMBERSHIP)
		LIST_FOR_EACH(key, expr->element.keys)
			if (key->kind == EXPR_WILDCARD)
				return true;
	return false;
}

struct expr *expr_variable(struct arena *arena, struct location at, const char *name)
{
	struct expr *expr = expr_create(arena, EXPR_VARIABLE, at);

	expr->reference.name = name;
	return expr;
}

struct expr *expr_unary(struct arena *arena, struct location at, enum operation op,
			struct expr *operand)
{
	struct expr *expr = expr_create(arena, EXPR_UNARY, at);

	expr->unary.op = op;
	expr->unary.operand = operand;
	return expr;
}

struct expr *expr_binary(struct arena *arena, struct location at, enum operation op,
			 struct expr *left, struct expr *right)
{
	struct expr *expr = expr_create(arena, EXPR_BINARY, at);

	expr->binary.op = op;
	expr->binary.left = left;
	expr->binary.right = right;
	return expr;
}

struct stmt *stmt_create(struct arena *arena, enum stmt_kind kind, struct location at)
{
	struct stmt *stmt = ARENA_NEW(arena, struct stmt);

	stmt->kind = kind;
	stmt->at = at;
	return stmt;
}

struct stmt *stmt_with_operand(struct arena *arena, enum stmt_kind kind, struct location at,
			       struct expr *operand)
{
	struct stmt *stmt = stmt_create(arena, kind, at);

	stmt->operand = operand;
	return stmt;
}

struct stmt *stmt_if(struct arena *arena, struct location at, struct expr *condition,
		     struct stmt *then, struct stmt *otherwise)
{
	struct stmt *stmt = stmt_create(arena, STMT_IF, at);

	stmt->branch.condition = condition;
	stmt->branch.then = then;
	stmt->branch.otherwise = otherwise;
	return stmt;
}

struct stmt *stmt_sequence(struct arena *arena, struct stmt *first, struct stmt *second)
{
	struct stmt *block = stmt_create(arena, STMT_BLOCK, (struct location){ 0 });

	if (first)
		LIST_APPEND(arena, block->block, first);
	if (second)
		LIST_APPEND(arena, block->block, second);
	return block;
}
