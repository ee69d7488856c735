// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/opt/dead_code.h"

#include "translator/analysis/effects.h"
#include "translator/analysis/usage.h"
#include "translator/syntax/walk.h"

/*
 * Each round visits every node, and removes one link of a chain of dead assignments. The rounds
 * stop after this many visits. What is left then only takes room.
 */
enum {
	MOST_VISITS = 4000000,
	FEWEST_ROUNDS = 4,
};

struct remover {
	struct walker walker;
	struct arena *arena;
	bool changed;
};

/*
 * Whether nothing reads what is stored in `target`. A user's global is never dead: if nothing reads
 * it, it is printed at the end.
 */
static bool is_dead(struct expr *target)
{
	if (!target || !expr_base_variable(target) || expr_is_observable(target))
		return false;

	const struct variable *variable = expr_base_variable(target)->reference.variable;

	return !variable->reads &&
	       (variable->scope != SCOPE_GLOBAL || !location_is_from(variable->at, SOURCE_USER));
}

/*
 * Replaces a dead assignment by its right side. An update such as += counts as a read if its value
 * is used, so it is dead only as a statement.
 */
static void remove_in_expr(struct walker *walker, struct expr **slot)
{
	struct remover *remover = (struct remover *)walker;

	while (is_dead(expr_target(*slot))) {
		*slot = (*slot)->kind == EXPR_ASSIGN ? (*slot)->binary.right :
						       expr_number(remover->arena, (*slot)->at, 0);
		remover->changed = true;
	}
	walk_expr_children(walker, *slot);
}

static void flatten(struct arena *arena, struct stmt *block)
{
	const stmt_list nested = block->block;
	bool is_flat = true;

	LIST_FOR_EACH(stmt, nested)
		is_flat &= stmt->kind != STMT_BLOCK && stmt->kind != STMT_EMPTY;
	if (is_flat)
		return;
	block->block = (stmt_list){ 0 };
	LIST_FOR_EACH(stmt, nested) {
		if (stmt->kind == STMT_BLOCK)
			LIST_FOR_EACH(inner, stmt->block)
				LIST_APPEND(arena, block->block, inner);
		else if (stmt->kind != STMT_EMPTY)
			LIST_APPEND(arena, block->block, stmt);
	}
}

static bool foreach_head_is_dead(struct stmt *loop)
{
	bool is_unused = (!loop->each.value || is_dead(loop->each.value)) &&
			 !expr_is_observable(loop->each.limit) &&
			 !expr_is_observable(loop->each.base);

	LIST_FOR_EACH(key, loop->each.keys)
		is_unused &= is_dead(key);
	LIST_FOR_EACH(key, loop->each.slice)
		is_unused &= !expr_is_observable(key);
	return is_unused;
}

static bool does_nothing(struct stmt *stmt)
{
	switch (stmt->kind) {
	case STMT_EXPRESSION:
		return !expr_is_observable(stmt->operand);
	case STMT_DELETE:
		return is_dead(stmt->operand);
	case STMT_IF:
		return stmt_is_empty(stmt->branch.then) && stmt_is_empty(stmt->branch.otherwise) &&
		       !expr_is_observable(stmt->branch.condition);
	case STMT_FOREACH:
		return stmt_is_empty(stmt->each.body) && foreach_head_is_dead(stmt);
	case STMT_TRY:
		return stmt_is_empty(stmt->attempt.body);
	default:
		return false;
	}
}

static void remove_in_stmt(struct walker *walker, struct stmt **slot)
{
	struct remover *remover = (struct remover *)walker;

	walk_stmt_children(walker, *slot);
	if ((*slot)->kind == STMT_BLOCK)
		flatten(remover->arena, *slot);
	if (does_nothing(*slot)) {
		*slot = stmt_create(remover->arena, STMT_EMPTY, (*slot)->at);
		remover->changed = true;
	}
}

void remove_dead_code(struct compilation *compilation, struct program *program)
{
	struct remover remover = { { remove_in_expr, remove_in_stmt }, compilation->arena, true };
	uint64_t rounds_left = MAX(MOST_VISITS / (compilation->node_count + 1), FEWEST_ROUNDS);

	while (remover.changed) {
		remover.changed = false;
		find_effects(compilation, program);
		count_uses(program);
		if (rounds_left--)
			program_walk(program, &remover.walker);
	}
}
