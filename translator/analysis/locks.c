// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The lock analysis. The language promises that a handler is atomic with respect to the globals
 * that it uses. This pass keeps that promise with locks that let as many hits as it can run at
 * once. runtime/kernel/containers/locks.h describes the locks and their modes. The steps are:
 *
 * 1. Find the globals whose uses conflict (sharing.c). The others need no lock.
 * 2. Find each handler's lock points. A hit takes all its locks at the first that it comes to.
 * 3. Survey the needs that can follow each lock point, and foresee their keys (lock_paths.c). From
 *    those, choose the arrays to stripe (sharing.c).
 * 4. Survey again, now that it is known which needs make others wait, and make each point's plan:
 * the keys whose stripes it locks, its usual set of locks, and a stronger set for its upgrade
 * points.
 * 5. Give one lock to all the globals that have the same mode in every set. That costs no
 *    concurrency, and spares each hit some locks. Arrays that a hit uses at the same key likewise
 *    share their stripes' locks.
 *
 * A handler that is not frequent, such as a timer's or a procfs file's, is not worth steps 3 and 4.
 * It has one plan for all its needs, and takes a striped array whole.
 */
#include "translator/analysis/locks.h"

#include "translator/analysis/lock_paths.h"
#include "translator/analysis/sharing.h"
#include "translator/providers/provider.h"
#include "translator/syntax/printer.h"
#include "translator/syntax/walk.h"

#include <string.h>

/* A larger handler gets one plan too, so that the analysis stays quick. */
enum {
	LARGEST_FOLLOWED_HANDLER = 3000 /* in nodes */
};

/* A set of locks before they have their numbers. */
struct draft {
	struct lock_set *set;
	GHashTable *modes; /* by global */
};

struct planner {
	struct arena *arena;
	struct program *program;
	LIST(struct draft) drafts;
};

static bool is_followed(const struct handler *handler)
{
	return provider_is_frequent(handler->provider) &&
	       stmt_node_count(handler->routine.body, LARGEST_FOLLOWED_HANDLER) <=
		       LARGEST_FOLLOWED_HANDLER;
}

static stmt_list lock_points_of(struct arena *arena, const struct handler *handler)
{
	return handler->provider->context == SPILE_IN_SLEEPABLE ? (stmt_list){ 0 } :
								  find_lock_points(arena, handler);
}

static void choose_stripes(struct arena *arena, const struct program *program)
{
	LIST(need_list) lists = { 0 };

	LIST_FOR_EACH(handler, program->handlers) {
		const stmt_list points = lock_points_of(arena, handler);

		if (is_followed(handler)) {
			LIST_FOR_EACH(point, points)
				LIST_APPEND(arena, lists,
					    survey_from(arena, handler, points, point,
							SPILE_UPGRADE_POINTS)
						    .needs);
		} else if (provider_is_frequent(handler->provider)) {
			LIST_APPEND(arena, lists, survey_handler(arena, handler).needs);
		}
	}
	choose_striped_arrays(lists.items, lists.count);
}

/* Plans -------------------------------------------------------------------------------------- */

static struct draft start_draft(struct planner *planner, struct lock_set *set)
{
	const struct draft draft = { set, g_hash_table_new(NULL, NULL) };

	LIST_APPEND(planner->arena, planner->drafts, draft);
	return draft;
}

static enum spile_lock_mode mode_in(struct draft draft, const struct variable *global)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(draft.modes, global));
}

static void require(struct draft draft, struct variable *global, enum spile_lock_mode mode)
{
	g_hash_table_insert(draft.modes, global, GUINT_TO_POINTER(mode_in(draft, global) | mode));
}

/* The arrays that share their stripes' locks form a tree by `stripe_owner`, whose root has them. */
static struct variable *stripe_owner_of(struct variable *array)
{
	struct variable *owner = array;

	while (owner->sharing.stripe_owner && owner->sharing.stripe_owner != owner)
		owner = owner->sharing.stripe_owner;
	array->sharing.stripe_owner = owner->sharing.stripe_owner = owner;
	return owner;
}

static struct stripe_key key_of(struct arena *arena, const struct need *need)
{
	struct stripe_key key = { .array = need->access.variable };
	GString *text = g_string_new(NULL);

	for (uint32_t i = 0; i < key.array->key_count; i++)
		if (key.array->sharing.stripe_columns >> i & 1)
			LIST_APPEND(arena, key.columns, need->foreseen[i]);
	print_expr_list(text, key.columns);
	key.text = arena_take_string(arena, text);
	return key;
}

/* Returns the place of the need's key among the plan's, or SPILE_MOST_STRIPES if there is no room.
 */
static uint32_t place_key(struct arena *arena, struct lock_plan *plan, const struct need *need)
{
	const struct stripe_key key = key_of(arena, need);
	uint32_t place = 0;

	while (place < plan->keys.count && strcmp(plan->keys.items[place].text, key.text) != 0)
		place++;
	if (place == SPILE_MOST_STRIPES)
		return place;
	if (place == plan->keys.count)
		LIST_APPEND(arena, plan->keys, key);

	struct variable *const owner = stripe_owner_of(plan->keys.items[place].array);

	stripe_owner_of(key.array)->sharing.stripe_owner = owner;
	return place;
}

/* A hit that has the whole array needs no stripe of it. */
static void require_stripe(struct arena *arena, struct lock_plan *plan, struct draft draft,
			   struct need *need)
{
	struct variable *array = need->access.variable;

	if (!need_stripe_mode(need) || mode_in(draft, array) == SPILE_LOCK_WRITE)
		return;

	const uint32_t place = place_key(arena, plan, need);

	need->is_beyond_stripes = place == SPILE_MOST_STRIPES;
	if (!need->is_beyond_stripes)
		draft.set->stripe_modes[place] |= need_stripe_mode(need);
	else
		require(draft, array, SPILE_LOCK_WRITE);
}

/* Adds the needs to a set: all of them, or only the usual ones. */
static void add_needs(struct planner *planner, struct lock_plan *plan, struct draft draft,
		      bool only_usual)
{
	LIST_FOR_EACH(need, plan->needs)
		if (need->is_usual || !only_usual)
			require(draft, need->access.variable, need_lock_mode(need));
	LIST_FOR_EACH(need, plan->needs)
		if (need->is_usual || !only_usual)
			require_stripe(planner->arena, plan, draft, need);
}

static struct lock_plan *make_plan(struct planner *planner, struct survey survey)
{
	struct lock_plan *plan = ARENA_NEW(planner->arena, struct lock_plan);
	const struct draft usual = start_draft(planner, &plan->usual);

	plan->needs = survey.needs;
	add_needs(planner, plan, usual, true);
	if (!survey.upgrade_points.count)
		return plan;
	LIST_FOR_EACH(stmt, survey.upgrade_points) {
		stmt->upgrade_point =
			stmt->upgrade_point ?: ++planner->program->upgrade_point_count;
		plan->upgrade_points |= UINT64_C(1) << (stmt->upgrade_point - 1);
	}

	/* An upgrade keeps all that the hit has, so the stronger set starts from the usual one. */
	const struct draft strong = start_draft(planner, &plan->strong);

	plan->strong = plan->usual;
	LIST_FOR_EACH(need, plan->needs)
		require(strong, need->access.variable, mode_in(usual, need->access.variable));
	add_needs(planner, plan, strong, false);
	return plan;
}

static void plan_handler(struct planner *planner, struct handler *handler)
{
	struct arena *arena = planner->arena;
	const stmt_list points = lock_points_of(arena, handler);
	struct lock_plan *plan = NULL;

	LIST_FOR_EACH(point, points) {
		const uint32_t upgrade_points_left =
			SPILE_UPGRADE_POINTS - planner->program->upgrade_point_count;

		if (!plan || is_followed(handler)) {
			plan = make_plan(planner, is_followed(handler) ?
							  survey_from(arena, handler, points, point,
								      upgrade_points_left) :
							  survey_handler(arena, handler));
			LIST_APPEND(arena, handler->lock_plans, plan);
		}
		point->lock_plan = plan;
	}
}

/* Locks -------------------------------------------------------------------------------------- */

/* How all the sets together use one global. */
struct global_modes {
	GString *by_set; /* as a text, by which two globals are used alike */
	uint32_t all; /* the bitwise or of them */
	bool has_update;
};

static void free_global_modes(void *data)
{
	struct global_modes *modes = data;

	g_string_free(modes->by_set, TRUE);
	g_free(modes);
}

static GHashTable *collect_modes(const struct planner *planner)
{
	GHashTable *by_global = g_hash_table_new_full(NULL, NULL, NULL, free_global_modes);
	GHashTableIter each;
	void *global, *mode;

	for (uint32_t i = 0; i < planner->drafts.count; i++) {
		g_hash_table_iter_init(&each, planner->drafts.items[i].modes);
		while (g_hash_table_iter_next(&each, &global, &mode)) {
			struct global_modes *modes = g_hash_table_lookup(by_global, global);

			if (!modes) {
				modes = g_new0(struct global_modes, 1);
				modes->by_set = g_string_new(NULL);
				g_hash_table_insert(by_global, global, modes);
			}
			g_string_append_printf(modes->by_set, "%u:%u ", i, GPOINTER_TO_UINT(mode));
			modes->all |= GPOINTER_TO_UINT(mode);
			modes->has_update |= GPOINTER_TO_UINT(mode) == SPILE_LOCK_UPDATE;
		}
	}
	return by_global;
}

/*
 * Numbers the locks, and drops the deltas and stripes that no set has a use for. A striped array
 * that no hit takes whole is left with no lock of its own.
 */
static void settle_globals(struct planner *planner)
{
	g_autoptr(GHashTable) by_global = collect_modes(planner);
	g_autoptr(GHashTable) first_users = g_hash_table_new(g_str_hash, g_str_equal);

	LIST_FOR_EACH(global, planner->program->globals) {
		const struct global_modes *modes = g_hash_table_lookup(by_global, global);
		struct sharing *sharing = &global->sharing;

		if (sharing->stripe_owner)
			stripe_owner_of(global);
		else
			sharing->stripe_columns = 0;
		if (!modes || modes->all != SPILE_LOCK_WRITE)
			continue;

		const struct variable *first = g_hash_table_lookup(first_users, modes->by_set->str);

		sharing->is_summed &= modes->has_update;
		sharing->has_lock = true;
		sharing->lock_number =
			first ? first->sharing.lock_number : planner->program->lock_count++;
		if (!first)
			g_hash_table_insert(first_users, modes->by_set->str, global);
	}
}

static int compare_numbers(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
	return (int)((const struct lock_use *)left)->number -
	       (int)((const struct lock_use *)right)->number;
}

static void finish_draft(struct arena *arena, struct draft draft)
{
	g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
	struct lock_set *set = draft.set;
	GHashTableIter each;
	void *key, *mode;

	for (g_hash_table_iter_init(&each, draft.modes);
	     g_hash_table_iter_next(&each, &key, &mode);) {
		const struct sharing *sharing = &((struct variable *)key)->sharing;

		if (sharing->has_lock &&
		    g_hash_table_add(listed, GUINT_TO_POINTER(sharing->lock_number)))
			LIST_APPEND(arena, set->uses,
				    ((struct lock_use){ sharing->lock_number,
							GPOINTER_TO_UINT(mode) }));
	}
	g_qsort_with_data(set->uses.items, (int)set->uses.count, LIST_ITEM_SIZE(set->uses),
			  compare_numbers, NULL);
	g_hash_table_unref(draft.modes);
}

void plan_locks(struct compilation *compilation, struct program *program)
{
	struct planner planner = { .arena = compilation->arena, .program = program };

	find_functions_that_use_locks(program);
	choose_stripes(planner.arena, program);
	LIST_FOR_EACH(handler, program->handlers)
		plan_handler(&planner, handler);
	settle_globals(&planner);
	LIST_FOR_EACH(draft, planner.drafts)
		finish_draft(planner.arena, draft);
}
