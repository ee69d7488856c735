// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/syntax/walk.h"

static uintptr_t stack_floor;
static void (*refuse_deep_walk)(void);

void walk_limit_stack(size_t bytes, void (*refuse)(void))
{
	stack_floor = (uintptr_t)__builtin_frame_address(0) - bytes;
	refuse_deep_walk = refuse;
}

static void check_stack(void)
{
	if ((uintptr_t)__builtin_frame_address(0) < stack_floor)
		refuse_deep_walk();
}

void walk_expr(struct walker *walker, struct expr **slot)
{
	check_stack();
	if (*slot && walker->on_expr)
		walker->on_expr(walker, slot);
	else if (*slot)
		walk_expr_children(walker, *slot);
}

void walk_stmt(struct walker *walker, struct stmt **slot)
{
	check_stack();
	if (*slot && walker->on_stmt)
		walker->on_stmt(walker, slot);
	else if (*slot)
		walk_stmt_children(walker, *slot);
}

static void walk_list(struct walker *walker, const expr_list *list)
{
	for (uint32_t i = 0; i < list->count; i++)
		walk_expr(walker, &list->items[i]);
}

void walk_expr_children(struct walker *walker, struct expr *expr)
{
	switch (expr->kind) {
	case EXPR_NUMBER:
	case EXPR_STRING:
	case EXPR_VARIABLE:
	case EXPR_CONTEXT:
	case EXPR_WILDCARD:
	case EXPR_UNRESOLVED:
		break;
	case EXPR_EMBEDDED:
		walk_list(walker, &expr->embedded.reads);
		walk_list(walker, &expr->embedded.writes);
		break;
	case EXPR_ELEMENT:
	case EXPR_MEMBERSHIP:
		walk_expr(walker, &expr->element.base);
		walk_list(walker, &expr->element.keys);
		break;
	case EXPR_UNARY:
	case EXPR_STEP:
		walk_expr(walker, &expr->unary.operand);
		break;
	case EXPR_BINARY:
	case EXPR_ASSIGN:
		walk_expr(walker, &expr->binary.left);
		walk_expr(walker, &expr->binary.right);
		break;
	case EXPR_TERNARY:
		walk_expr(walker, &expr->ternary.condition);
		walk_expr(walker, &expr->ternary.then);
		walk_expr(walker, &expr->ternary.otherwise);
		break;
	case EXPR_CALL:
		walk_list(walker, &expr->call.arguments);
		break;
	case EXPR_PRINT:
		walk_list(walker, &expr->print.arguments);
		break;
	case EXPR_BUILTIN:
		walk_list(walker, &expr->builtin.arguments);
		break;
	case EXPR_ACCESS:
		walk_expr(walker, &expr->access.base);
		for (uint32_t i = 0; i < expr->access.steps.count; i++)
			walk_expr(walker, &expr->access.steps.items[i].index);
		break;
	case EXPR_LOAD:
		walk_expr(walker, &expr->load.address);
		break;
	}
}

void walk_no_stmt(struct walker *walker G_GNUC_UNUSED, struct stmt **slot G_GNUC_UNUSED)
{
}

void walk_stmt_children(struct walker *walker, struct stmt *stmt)
{
	switch (stmt->kind) {
	case STMT_EMPTY:
	case STMT_NEXT:
	case STMT_BREAK:
	case STMT_CONTINUE:
		break;
	case STMT_BLOCK:
		for (uint32_t i = 0; i < stmt->block.count; i++)
			walk_stmt(walker, &stmt->block.items[i]);
		break;
	case STMT_EXPRESSION:
	case STMT_RETURN:
	case STMT_DELETE:
		walk_expr(walker, &stmt->operand);
		break;
	case STMT_IF:
		walk_expr(walker, &stmt->branch.condition);
		walk_stmt(walker, &stmt->branch.then);
		walk_stmt(walker, &stmt->branch.otherwise);
		break;
	case STMT_FOR:
		walk_expr(walker, &stmt->loop.start);
		walk_expr(walker, &stmt->loop.condition);
		walk_expr(walker, &stmt->loop.step);
		walk_stmt(walker, &stmt->loop.body);
		break;
	case STMT_FOREACH:
		walk_expr(walker, &stmt->each.value);
		walk_list(walker, &stmt->each.keys);
		walk_expr(walker, &stmt->each.base);
		walk_list(walker, &stmt->each.slice);
		walk_expr(walker, &stmt->each.limit);
		walk_stmt(walker, &stmt->each.body);
		break;
	case STMT_TRY:
		walk_stmt(walker, &stmt->attempt.body);
		walk_expr(walker, &stmt->attempt.message);
		walk_stmt(walker, &stmt->attempt.handler);
		break;
	}
}

struct search {
	struct walker walker;
	expr_predicate *test;
	const void *data;
	bool found;
};

static void search_expr(struct walker *walker, struct expr **slot)
{
	struct search *search = (struct search *)walker;

	search->found = search->found || search->test(*slot, search->data);
	if (!search->found)
		walk_expr_children(walker, *slot);
}

bool expr_contains(struct expr *expr, expr_predicate *test, const void *data)
{
	struct search search = { { .on_expr = search_expr }, test, data, false };

	walk_expr(&search.walker, &expr);
	return search.found;
}

bool stmt_contains(struct stmt *stmt, expr_predicate *test, const void *data)
{
	struct search search = { { .on_expr = search_expr }, test, data, false };

	walk_stmt(&search.walker, &stmt);
	return search.found;
}

struct counter {
	struct walker walker;
	uint64_t count, most;
};

static void count_expr(struct walker *walker, struct expr **slot)
{
	struct counter *counter = (struct counter *)walker;

	if (++counter->count <= counter->most)
		walk_expr_children(walker, *slot);
}

static void count_stmt(struct walker *walker, struct stmt **slot)
{
	struct counter *counter = (struct counter *)walker;

	if (++counter->count <= counter->most)
		walk_stmt_children(walker, *slot);
}

uint64_t stmt_node_count(struct stmt *stmt, uint64_t most)
{
	struct counter counter = { { count_expr, count_stmt }, 0, most };

	walk_stmt(&counter.walker, &stmt);
	return counter.count;
}

uint64_t expr_node_count(struct expr *expr)
{
	struct counter counter = { { count_expr, count_stmt }, 0, UINT64_MAX };

	walk_expr(&counter.walker, &expr);
	return counter.count;
}

struct cloner {
	struct walker walker;
	struct arena *arena;
};

static void clone_expr(struct walker *walker, struct expr **slot)
{
	struct arena *arena = ((struct cloner *)walker)->arena;
	struct expr *copy = arena_copy(arena, *slot, sizeof(*copy));

	if (copy->kind == EXPR_ELEMENT || copy->kind == EXPR_MEMBERSHIP)
		LIST_UNSHARE(arena, copy->element.keys);
	else if (copy->kind == EXPR_CALL)
		LIST_UNSHARE(arena, copy->call.arguments);
	else if (copy->kind == EXPR_PRINT)
		LIST_UNSHARE(arena, copy->print.arguments);
	else if (copy->kind == EXPR_BUILTIN)
		LIST_UNSHARE(arena, copy->builtin.arguments);
	else if (copy->kind == EXPR_ACCESS)
		LIST_UNSHARE(arena, copy->access.steps);
	if (copy->kind == EXPR_EMBEDDED) {
		LIST_UNSHARE(arena, copy->embedded.reads);
		LIST_UNSHARE(arena, copy->embedded.writes);
	}
	*slot = copy;
	walk_expr_children(walker, copy);
}

static void clone_stmt(struct walker *walker, struct stmt **slot)
{
	struct arena *arena = ((struct cloner *)walker)->arena;
	struct stmt *copy = arena_copy(arena, *slot, sizeof(*copy));

	if (copy->kind == STMT_BLOCK)
		LIST_UNSHARE(arena, copy->block);
	if (copy->kind == STMT_FOREACH) {
		LIST_UNSHARE(arena, copy->each.keys);
		LIST_UNSHARE(arena, copy->each.slice);
	}
	*slot = copy;
	walk_stmt_children(walker, copy);
}

struct expr *expr_clone(struct arena *arena, struct expr *expr)
{
	struct cloner cloner = { { clone_expr, clone_stmt }, arena };

	walk_expr(&cloner.walker, &expr);
	return expr;
}

struct stmt *stmt_clone(struct arena *arena, struct stmt *stmt)
{
	struct cloner cloner = { { clone_expr, clone_stmt }, arena };

	walk_stmt(&cloner.walker, &stmt);
	return stmt;
}
