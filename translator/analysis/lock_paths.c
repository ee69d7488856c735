// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Follows a handler's paths, into the functions that it calls, to find what a hit can need after it
 * has taken its locks at one point. On the way it foresees keys, and places upgrade points.
 *
 * A "branch" here is code that a test decides on: an arm of an `if`, or what follows an `if` that
 * can leave. An upgrade point is the first statement of a branch. A need that would make CPUs wait
 * gets one at the innermost branch around it that no lasting effect can come before, since a hit
 * can start again only from there. So `if (t > most) most = t` usually only reads.
 *
 * A new upgrade point changes what follows it, and a function's statement can be reached both
 * before an effect and after one. So the walk is repeated until it changes nothing, and that last
 * walk has checked every point. Each answer may err only towards more needs, and more of them
 * usual.
 */
#include "translator/analysis/lock_paths.h"

#include "translator/analysis/effects.h"
#include "translator/analysis/foresight.h"
#include "translator/analysis/sharing.h"
#include "translator/syntax/walk.h"

/* These keep the analysis quick for any script. One that passes them gets coarser locks. */
enum {
	MOST_LOCK_POINTS = 8,
	MOST_WALKS = 6,
	MOST_FOLLOWED_STATEMENTS = 2000, /* in one walk, after which calls are only summarised */
};

/* Some of the paths that lead to a place. */
struct paths {
	bool exist;
	bool have_effects; /* one of them has had a lasting effect */
};

/* The paths that have taken another lock point's locks are of no interest. */
struct flow {
	struct paths unlocked; /* have passed no lock point */
	struct paths usual; /* have passed the start, and no upgrade point since */
	bool has_upgraded_paths;
};

/* One routine that is being followed. */
struct activation {
	struct known_values known;
	struct flow left; /* the paths that have returned */
};

struct follower {
	struct walker walker; /* for the expressions of one statement */
	struct arena *arena;
	stmt_list points;
	const struct stmt *start;

	/* These last from one walk to the next. */
	bool may_upgrade, may_upgrade_for_stripes;
	GPtrArray *upgrade_points, *banned_points;

	struct flow flow;
	struct activation *activation;
	struct stmt *branch; /* where an upgrade point for this place would go, or NULL */
	const struct stmt *innermost; /* of the branches that began after the start, or NULL */
	bool follows_exit; /* the next statement starts a branch */
	uint32_t statement_count;
	GHashTable *summarised; /* the set of functions that were not followed */
	need_list needs;
	bool has_changed;
};

/* Lock points -------------------------------------------------------------------------------- */

static bool needs_locks(const struct expr *expr, const void *unused G_GNUC_UNUSED)
{
	if (expr->kind == EXPR_CALL)
		return expr->call.function->routine.uses_locks;
	return expr->kind == EXPR_VARIABLE && expr->reference.variable->sharing.needs_lock;
}

/* Callees come first in the program's list, but for those on a cycle. */
void find_functions_that_use_locks(struct program *program)
{
	LIST_FOR_EACH(function, program->functions)
		function->routine.uses_locks =
			function->routine.effects.recurses ||
			stmt_contains(function->routine.body, needs_locks, NULL) ||
			(function->fallback && function->fallback->routine.uses_locks);
}

/* Returns whether every path through `stmt` passes a lock point. */
static bool add_lock_points(struct arena *arena, struct stmt *stmt, bool enters_branches,
			    stmt_list *points)
{
	if (stmt->kind == STMT_BLOCK) {
		LIST_FOR_EACH(inner, stmt->block)
			if (add_lock_points(arena, inner, enters_branches, points))
				return true;
	} else if (stmt->kind == STMT_IF && enters_branches &&
		   !expr_contains(stmt->branch.condition, needs_locks, NULL)) {
		const bool in_then = add_lock_points(arena, stmt->branch.then, true, points);

		return stmt->branch.otherwise &&
		       add_lock_points(arena, stmt->branch.otherwise, true, points) && in_then;
	} else if (stmt_contains(stmt, needs_locks, NULL)) {
		LIST_APPEND(arena, *points, stmt);
		return true;
	}
	return false;
}

stmt_list find_lock_points(struct arena *arena, const struct handler *handler)
{
	stmt_list points = { 0 };

	add_lock_points(arena, handler->routine.body, true, &points);
	if (points.count > MOST_LOCK_POINTS) {
		points.count = 0;
		add_lock_points(arena, handler->routine.body, false, &points);
	}
	return points;
}

/* Paths -------------------------------------------------------------------------------------- */

static struct paths either(struct paths a, struct paths b)
{
	return (struct paths){ a.exist || b.exist, a.have_effects || b.have_effects };
}

static void join(struct flow *flow, struct flow other)
{
	flow->unlocked = either(flow->unlocked, other.unlocked);
	flow->usual = either(flow->usual, other.usual);
	flow->has_upgraded_paths |= other.has_upgraded_paths;
}

static bool holds_locks(const struct flow *flow)
{
	return flow->usual.exist || flow->has_upgraded_paths;
}

static void note_effect(struct flow *flow)
{
	flow->unlocked.have_effects = flow->unlocked.exist;
	flow->usual.have_effects = flow->usual.exist;
}

static void upgrade(struct flow *flow)
{
	flow->has_upgraded_paths |= flow->usual.exist;
	flow->usual = (struct paths){ 0 };
}

/* Needs -------------------------------------------------------------------------------------- */

static struct need *add_need(struct follower *follower, const struct access *access)
{
	struct need *need = ARENA_NEW(follower->arena, struct need);

	*need = (struct need){ .access = *access,
			       .is_usual = follower->flow.usual.exist,
			       .branch = follower->innermost };
	LIST_APPEND(follower->arena, follower->needs, need);
	return need;
}

static void add_summarised_need(const struct access *access, void *follower)
{
	if (!access->variable->sharing.needs_lock)
		return;

	struct need *need = add_need(follower, access);

	need->is_usual = need->is_summarised = true;
	need->branch = NULL;
}

static void add_followed_need(const struct access *access, void *data)
{
	struct follower *follower = data;

	if (!access->variable->sharing.needs_lock || !holds_locks(&follower->flow))
		return;

	struct need *need = add_need(follower, access);

	for (uint32_t i = 0; i < access->keys.count; i++)
		need->foreseen[i] = foresee(&follower->activation->known, access->keys.items[i]);
	if (need->is_usual && follower->branch && need_can_keep_others_waiting(need) &&
	    (follower->may_upgrade_for_stripes || need_lock_mode(need) == SPILE_LOCK_WRITE)) {
		if (!g_ptr_array_find(follower->upgrade_points, follower->branch, NULL))
			g_ptr_array_add(follower->upgrade_points, follower->branch);
		follower->has_changed = true;
		upgrade(&follower->flow);
	}
}

static void forget_if_written(const struct access *access, void *data)
{
	const struct follower *follower = data;

	if (access->variable->scope != SCOPE_GLOBAL && access->kinds & ACCESS_CHANGE)
		g_hash_table_insert(follower->activation->known.by_variable, access->variable,
				    NULL);
}

/* Calls -------------------------------------------------------------------------------------- */

static void follow_stmt(struct follower *follower, struct stmt *stmt);

static void summarise(struct function *function, void *data)
{
	struct follower *follower = data;

	if (g_hash_table_add(follower->summarised, function))
		for_each_access(function->routine.body, add_summarised_need, follower);
}

static void follow_callee(struct follower *follower, const struct expr *call)
{
	const struct function *function = call->call.function;
	g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
	struct activation *const caller = follower->activation;
	/* The call may be an operand that is not always evaluated, and may end with an error. */
	struct activation callee = { { follower->arena, values, false }, follower->flow };
	const bool follows_exit = follower->follows_exit;

	for (uint32_t i = 0; i < function->parameters.count; i++)
		g_hash_table_insert(values, function->parameters.items[i],
				    foresee(&caller->known, call->call.arguments.items[i]));
	follower->activation = &callee;
	follower->follows_exit = false;
	follow_stmt(follower, function->routine.body);
	join(&follower->flow, callee.left);
	follower->follows_exit = follows_exit;
	follower->activation = caller;
}

static void follow_call(struct follower *follower, struct expr *call)
{
	struct function *function = call->call.function;

	if (function->routine.uses_locks && holds_locks(&follower->flow)) {
		if (!function->routine.effects.recurses && !function->fallback &&
		    follower->statement_count < MOST_FOLLOWED_STATEMENTS) {
			follow_callee(follower, call);
			return;
		}

		struct stmt alone = { .kind = STMT_EXPRESSION, .operand = call };

		if (!g_hash_table_contains(follower->summarised, function))
			for_each_callee(&(struct routine){ .body = &alone }, summarise, follower);
	}
	if (function->routine.effects.lasts)
		note_effect(&follower->flow);
}

/* Operands are evaluated first, but a print may write some before it evaluates the rest. */
static void follow_expr(struct walker *walker, struct expr **slot)
{
	struct follower *follower = (struct follower *)walker;
	struct expr *expr = *slot;
	const bool has_effect = node_has_lasting_effect(expr);

	if (has_effect && expr->kind == EXPR_PRINT)
		note_effect(&follower->flow);
	walk_expr_children(walker, expr);
	if (expr->kind == EXPR_CALL)
		follow_call(follower, expr);
	if (has_effect)
		note_effect(&follower->flow);
}

/* Statements --------------------------------------------------------------------------------- */

/* The caller restores `branch` and `innermost` where the branch ends. */
static void enter_branch(struct follower *follower, struct stmt *first)
{
	const struct paths usual = follower->flow.usual;

	if (holds_locks(&follower->flow))
		follower->innermost = first;
	if (follower->may_upgrade && usual.exist && !usual.have_effects &&
	    !g_ptr_array_find(follower->banned_points, first, NULL))
		follower->branch = first;
}

static void follow_block(struct follower *follower, const struct stmt *block)
{
	struct stmt *const branch = follower->branch;
	const struct stmt *const innermost = follower->innermost;
	bool has_exit = false;

	LIST_FOR_EACH(inner, block->block) {
		if (follower->follows_exit)
			enter_branch(follower, inner);
		has_exit |= follower->follows_exit;
		follower->follows_exit = false;
		follow_stmt(follower, inner);
	}
	follower->follows_exit |= has_exit;
	follower->branch = branch;
	follower->innermost = innermost;
}

static void follow_arm(struct follower *follower, struct stmt *arm)
{
	struct stmt *const branch = follower->branch;
	const struct stmt *const innermost = follower->innermost;

	if (!arm)
		return;
	enter_branch(follower, arm);
	follow_stmt(follower, arm);
	for_each_access(arm, forget_if_written, follower);
	follower->branch = branch;
	follower->innermost = innermost;
}

static void follow_arms(struct follower *follower, const struct stmt *stmt)
{
	const struct flow before = follower->flow;

	follow_arm(follower, stmt->branch.then);

	const struct flow after_then = follower->flow;

	follower->flow = before;
	follow_arm(follower, stmt->branch.otherwise);
	join(&follower->flow, after_then);
}

/* Follows a part of a loop or of a try, which may run in part, again or not at all. */
static void follow_part(struct follower *follower, struct stmt *part)
{
	const struct flow before = follower->flow;

	follow_arm(follower, part);
	join(&follower->flow, before);
}

/* Follows the statement's own expressions, and not the statements inside it. */
static void follow_own_code(struct follower *follower, struct stmt *stmt)
{
	struct known_values *known = &follower->activation->known;
	struct variable *const local =
		stmt->kind == STMT_EXPRESSION ? expr_assigned_local(stmt->operand) : NULL;
	struct expr *const value = local ? foresee(known, stmt->operand->binary.right) : NULL;

	for_each_own_access(stmt, forget_if_written, follower);
	walk_stmt_children(&follower->walker, stmt);
	for_each_own_access(stmt, add_followed_need, follower);
	if (local)
		g_hash_table_insert(known->by_variable, local, value);
}

static gboolean is_not_private(void *variable G_GNUC_UNUSED, void *value,
			       void *unused G_GNUC_UNUSED)
{
	return !value_is_private(value);
}

/* From the start on, a local stands for the value that it had there. */
static void pass_lock_point(struct follower *follower, const struct stmt *stmt)
{
	if (stmt == follower->start) {
		follower->flow.usual = follower->flow.unlocked;
		g_hash_table_foreach_remove(follower->activation->known.by_variable, is_not_private,
					    NULL);
	}
	follower->flow.unlocked = (struct paths){ 0 };
}

static void pass_upgrade_point(struct follower *follower, struct stmt *stmt)
{
	if (follower->flow.usual.have_effects) {
		g_ptr_array_remove(follower->upgrade_points, stmt);
		g_ptr_array_add(follower->banned_points, stmt);
		follower->has_changed = true;
	} else {
		upgrade(&follower->flow);
	}
}

static void follow_stmt(struct follower *follower, struct stmt *stmt)
{
	const bool is_loop = stmt->kind == STMT_FOR || stmt->kind == STMT_FOREACH;

	follower->statement_count++;
	if (g_ptr_array_find(follower->upgrade_points, stmt, NULL))
		pass_upgrade_point(follower, stmt);
	LIST_FOR_EACH(point, follower->points)
		if (point == stmt)
			pass_lock_point(follower, stmt);
	/* Any part of a loop or a try can come before any other. */
	if (is_loop || stmt->kind == STMT_TRY) {
		for_each_access(stmt, forget_if_written, follower);
		if (stmt_has_lasting_effect(stmt))
			note_effect(&follower->flow);
	}
	follow_own_code(follower, stmt);
	if (stmt->kind == STMT_BLOCK) {
		follow_block(follower, stmt);
	} else if (stmt->kind == STMT_IF) {
		follow_arms(follower, stmt);
	} else if (is_loop) {
		follow_part(follower, stmt->kind == STMT_FOR ? stmt->loop.body : stmt->each.body);
	} else if (stmt->kind == STMT_TRY) {
		follow_part(follower, stmt->attempt.body);
		follow_part(follower, stmt->attempt.handler);
	} else if (stmt->kind == STMT_DELETE && stmt_has_lasting_effect(stmt)) {
		note_effect(&follower->flow);
	} else if (stmt->kind == STMT_RETURN || stmt->kind == STMT_NEXT) {
		follower->follows_exit |= holds_locks(&follower->flow);
		join(&follower->activation->left, follower->flow);
		follower->flow = (struct flow){ 0 };
	}
}

/* Walks -------------------------------------------------------------------------------------- */

static void walk_once(struct follower *follower, const struct handler *handler)
{
	g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
	struct activation activation = { .known = { follower->arena, values, true } };

	g_hash_table_remove_all(follower->summarised);
	follower->flow = (struct flow){ .unlocked.exist = true };
	follower->activation = &activation;
	follower->follows_exit = follower->has_changed = false;
	follower->statement_count = follower->needs.count = 0;
	follow_stmt(follower, handler->routine.body);
	follower->activation = NULL;
}

static void walk_until_settled(struct follower *follower, const struct handler *handler)
{
	uint32_t walks = 0;

	do
		walk_once(follower, handler);
	while (follower->has_changed && ++walks < MOST_WALKS);
}

struct survey survey_from(struct arena *arena, const struct handler *handler, stmt_list points,
			  const struct stmt *start, uint32_t most_upgrade_points)
{
	g_autoptr(GPtrArray) upgrade_points = g_ptr_array_new();
	g_autoptr(GPtrArray) banned_points = g_ptr_array_new();
	g_autoptr(GHashTable) summarised = g_hash_table_new(NULL, NULL);
	struct follower follower = { { follow_expr, walk_no_stmt },
				     arena,
				     points,
				     start,
				     .may_upgrade = true,
				     .upgrade_points = upgrade_points,
				     .banned_points = banned_points,
				     .summarised = summarised };
	struct survey survey = { 0 };

	/*
	 * There is one stronger set, and a write to a stripe is often no rare one. So it gets an
	 * upgrade point only if that set would then have no global's own lock.
	 */
	walk_until_settled(&follower, handler);
	if (!follower.has_changed && !upgrade_points->len) {
		follower.may_upgrade_for_stripes = true;
		walk_until_settled(&follower, handler);
	}
	/* A summarised function could reach an upgrade point after an effect, unseen. */
	if (follower.has_changed || upgrade_points->len > most_upgrade_points ||
	    (upgrade_points->len && g_hash_table_size(summarised))) {
		follower.may_upgrade = false;
		g_ptr_array_set_size(upgrade_points, 0);
		walk_once(&follower, handler);
	}
	survey.needs = follower.needs;
	for (guint i = 0; i < upgrade_points->len; i++)
		LIST_APPEND(arena, survey.upgrade_points, upgrade_points->pdata[i]);
	return survey;
}

struct survey survey_handler(struct arena *arena, const struct handler *handler)
{
	struct follower follower = { .arena = arena };

	for_each_access_through_calls(handler->routine.body, add_summarised_need, &follower);
	return (struct survey){ .needs = follower.needs };
}
