// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A hit can put off the lock for a conditional write only if it has had no effect by then
 * (analysis/lock_paths.c). Yet scripts mostly count first, and look for a new record last. So where
 * the test does not depend on the statements before it, it is made first, and they are put in both
 *of its arms:
 *
 *	total += t                       if (t > most) { total += t; most = t }
 *	if (t > most) most = t    =>     else          { total += t }
 *
 * Each path still runs the same statements in the same order. Only the test moves, with any
 * assignments to the locals that it reads, and none of those has an effect or can fail.
 */
#include "translator/opt/early_tests.h"

#include "translator/analysis/effects.h"
#include "translator/providers/provider.h"
#include "translator/syntax/walk.h"

/* This bounds the copy of each block, and so the growth of the code. */
enum {
	MOST_COPIED_NODES = 300
};

struct mover {
	struct walker walker;
	struct arena *arena;
	uint32_t try_depth;
};

/* The code that is to move: the condition of one `if`, and the assignments that it needs. */
struct test {
	GHashTable *assignments; /* a set of statements */
	GHashTable *read, *assigned; /* sets of variables */
	uint32_t conflicts; /* with the code that was last looked at: bits of enum conflict */
};

enum conflict {
	WRITES_WHAT_IS_READ = 1,
	WRITES_A_LOCKED_GLOBAL = 2, /* that the test reads */
	USES_WHAT_IS_ASSIGNED = 4,
};

static bool cannot_move(const struct expr *expr, const void *unused G_GNUC_UNUSED)
{
	switch (expr->kind) {
	case EXPR_NUMBER:
	case EXPR_STRING:
	case EXPR_VARIABLE:
	case EXPR_ELEMENT:
	case EXPR_MEMBERSHIP:
	case EXPR_UNARY:
	case EXPR_TERNARY:
		return false;
	case EXPR_BINARY:
		return expr->binary.op == OP_DIVIDE || expr->binary.op == OP_REMAINDER ||
		       expr_is_match(expr);
	case EXPR_CALL:
		return !expr->call.function->routine.is_foreseeable ||
		       expr->call.function->routine.effects.can_fail;
	default:
		return true;
	}
}

static void note_read(const struct access *access, void *data)
{
	const struct test *test = data;

	g_hash_table_add(test->read, access->variable);
}

static void add_reads(struct test *test, struct expr *expr)
{
	struct stmt returned = { .kind = STMT_RETURN, .operand = expr };

	for_each_access_through_calls(&returned, note_read, test);
}

static void note_conflict(const struct access *access, void *data)
{
	struct test *test = data;

	if (g_hash_table_contains(test->assigned, access->variable))
		test->conflicts |= USES_WHAT_IS_ASSIGNED;
	if (access->kinds & ACCESS_CHANGE && g_hash_table_contains(test->read, access->variable))
		test->conflicts |=
			WRITES_WHAT_IS_READ |
			(access->variable->sharing.needs_lock ? WRITES_A_LOCKED_GLOBAL : 0);
}

static uint32_t conflicts_with(struct test *test, struct stmt *stmt)
{
	test->conflicts = 0;
	for_each_access_through_calls(stmt, note_conflict, test);
	return test->conflicts;
}

/* Adds the statement to the test, if it only assigns a local, and can move. */
static bool take_along(struct test *test, struct stmt *stmt)
{
	const struct expr *expr = stmt->kind == STMT_EXPRESSION ? stmt->operand : NULL;
	struct variable *local = expr ? expr_assigned_local(expr) : NULL;

	if (!local || expr_contains(expr->binary.right, cannot_move, NULL))
		return false;
	g_hash_table_add(test->assignments, stmt);
	g_hash_table_add(test->assigned, local);
	add_reads(test, expr->binary.right);
	return true;
}

struct jump_search {
	struct walker walker;
	bool is_found;
};

static void find_jump(struct walker *walker, struct stmt **slot)
{
	const enum stmt_kind kind = (*slot)->kind;

	((struct jump_search *)walker)->is_found |= kind == STMT_NEXT || kind == STMT_RETURN ||
						    kind == STMT_BREAK || kind == STMT_CONTINUE;
	walk_stmt_children(walker, *slot);
}

static bool can_jump(struct stmt *stmt)
{
	struct jump_search search = { { .on_stmt = find_jump }, false };

	walk_stmt(&search.walker, &stmt);
	return search.is_found;
}

/*
 * Returns the place in the block before which the `if` at `place` is best tested. It stops at a
 * filter, so that hits which need no lock take none. In a try, a catch could see that an assignment
 * has moved.
 */
static uint32_t earliest_place(const struct mover *mover, stmt_list block, uint32_t place,
			       struct test *test)
{
	const struct stmt *const guard = block.items[place];
	uint32_t earliest = place;
	uint64_t nodes = 0;

	if (guard->branch.otherwise || expr_contains(guard->branch.condition, cannot_move, NULL))
		return place;
	add_reads(test, guard->branch.condition);
	if (!(conflicts_with(test, guard->branch.then) & WRITES_A_LOCKED_GLOBAL))
		return place;
	for (uint32_t i = place; i--;) {
		struct stmt *const stmt = block.items[i];

		nodes += stmt_node_count(stmt, MOST_COPIED_NODES);
		if (nodes > MOST_COPIED_NODES || can_jump(stmt) ||
		    (conflicts_with(test, stmt) && (mover->try_depth || !take_along(test, stmt))))
			break;
		if (stmt_has_lasting_effect(stmt))
			earliest = i;
	}
	return earliest;
}

static void move_tests(const struct mover *mover, stmt_list *block);

/*
 * Moves the test of the `if` at `place`, and returns the place of the first statement that it
 * touched. A hit in the first arm has all its locks, so only the second arm has its own tests moved
 * in turn.
 */
static uint32_t move_test(const struct mover *mover, stmt_list *block, uint32_t place)
{
	g_autoptr(GHashTable) assignments = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) read = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) assigned = g_hash_table_new(NULL, NULL);
	struct stmt *const guard = block->items[place];
	const uint32_t first = earliest_place(mover, *block, place,
					      &(struct test){ assignments, read, assigned, 0 });

	if (first == place)
		return place;

	struct stmt *const passed = stmt_sequence(mover->arena, NULL, NULL);
	uint32_t kept = first;

	for (uint32_t i = first; i < block->count; i++) {
		if (i >= place || g_hash_table_contains(assignments, block->items[i]))
			block->items[kept++] = block->items[i];
		else
			LIST_APPEND(mover->arena, passed->block, block->items[i]);
	}
	block->count = kept;
	guard->branch.then =
		stmt_sequence(mover->arena, stmt_clone(mover->arena, passed), guard->branch.then);
	guard->branch.otherwise = passed;
	move_tests(mover, &passed->block);
	return first;
}

static void move_tests(const struct mover *mover, stmt_list *block)
{
	for (uint32_t place = block->count; place--;)
		if (block->items[place]->kind == STMT_IF)
			place = move_test(mover, block, place);
}

static void visit(struct walker *walker, struct stmt **slot)
{
	struct mover *mover = (struct mover *)walker;
	struct stmt *stmt = *slot;

	mover->try_depth += stmt->kind == STMT_TRY;
	walk_stmt_children(walker, stmt);
	mover->try_depth -= stmt->kind == STMT_TRY;
	if (stmt->kind == STMT_BLOCK)
		move_tests(mover, &stmt->block);
}

void make_tests_early(struct arena *arena, struct program *program)
{
	struct mover mover = { { .on_stmt = visit }, arena, 0 };

	LIST_FOR_EACH(handler, program->handlers)
		if (handler->provider->fires_concurrently)
			walk_stmt(&mover.walker, &handler->routine.body);
	LIST_FOR_EACH(function, program->functions)
		walk_stmt(&mover.walker, &function->routine.body);
}
