// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A global needs a lock only if both of these hold:
 *
 * - Two hits can use it at once. That takes two sites whose handlers reach it, or one site that can
 *   fire on several CPUs together. Sleepable handlers do not count, and take no locks: those that
 *   exist run only before and after all the atomic ones. Nor does trigger.start count, for a global
 *   that the other handlers only read.
 * - Its uses conflict. They do not if all are reads, or if all are additions or <<<, which commute.
 *   Sorting is no mere read, since it reorders the entries. Nor does anything commute in an array
 *   that wraps, where a new key may evict another.
 *
 * A number that hits add to is "summed": each CPU keeps a delta (containers/deltas.h). An array
 * whose elements hits assign or delete is "striped": a hit locks only its keys' stripes
 * (containers/stripes.h). No array is both, and is_worth_striping() decides between them. Any
 * choice is correct, since a use that does not fit the choice takes the global's own lock to
 * itself.
 */
#include "translator/analysis/sharing.h"

#include "translator/analysis/effects.h"
#include "translator/analysis/foresight.h"
#include "translator/providers/provider.h"

static bool only_reads(const struct access *access)
{
	return !(access->kinds & (ACCESS_CHANGE | ACCESS_SORT));
}

static bool commutes(const struct access *access)
{
	return access->kinds & (ACCESS_ADD | ACCESS_ACCUMULATE) && !access->variable->wraps;
}

static enum spile_lock_mode weakest_mode(const struct access *access)
{
	return only_reads(access) ? SPILE_LOCK_READ :
	       commutes(access)	  ? SPILE_LOCK_UPDATE :
				    SPILE_LOCK_WRITE;
}

/* Conflicts ---------------------------------------------------------------------------------- */

/* How all the atomic handlers together use one global. */
struct global_use {
	const struct handler *last_user;
	uint32_t users; /* more than 1 if two hits can use it at once */
	uint32_t modes; /* the bitwise or of every use's weakest mode */
	bool is_added_to;
};

struct conflict_search {
	GHashTable *uses; /* by global */
	const struct handler *handler;
	bool precedes_events;
};

static void note_atomic_use(const struct access *access, void *data)
{
	const struct conflict_search *search = data;
	const struct handler *handler = search->handler;
	struct global_use *use = g_hash_table_lookup(search->uses, access->variable);
	struct sharing *sharing = &access->variable->sharing;

	if (!use || (search->precedes_events && !sharing->is_changed))
		return;
	if (use->last_user != handler)
		use->users += handler->sites.count + handler->provider->fires_concurrently;
	use->last_user = handler;
	use->modes |= weakest_mode(access);
	use->is_added_to |= commutes(access) && access->kinds & ACCESS_ADD;
	sharing->is_changed = use->modes != SPILE_LOCK_READ;
	sharing->needs_lock = use->users > 1 && use->modes == SPILE_LOCK_WRITE;
	sharing->is_summed = use->users > 1 && use->is_added_to;
}

static void note_walk(const struct access *access, void *unused G_GNUC_UNUSED)
{
	struct sharing *sharing = &access->variable->sharing;

	if (access->kinds & ACCESS_FOREACH)
		sharing->walk = SPILE_WALKED_IN_ORDER;
	else if (access->kinds & ACCESS_SLICE)
		sharing->walk = MAX(sharing->walk, SPILE_WALKED_IN_ANY_ORDER);
}

static bool precedes_events(const struct handler *handler)
{
	LIST_FOR_EACH(site, handler->sites)
		if (!site->precedes_events)
			return false;
	return true;
}

/* Looks at those of the atomic handlers that precede the events, or else at the others. */
static void note_atomic_uses(const struct program *program, GHashTable *uses, bool preceding)
{
	LIST_FOR_EACH(handler, program->handlers)
		if (handler->provider->context != SPILE_IN_SLEEPABLE &&
		    handler->routine.effects.uses_globals && precedes_events(handler) == preceding)
			for_each_access_through_calls(
				handler->routine.body, note_atomic_use,
				&(struct conflict_search){ uses, handler, preceding });
}

void find_conflicts(struct program *program)
{
	g_autoptr(GHashTable) uses = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	LIST_FOR_EACH(global, program->globals)
		g_hash_table_insert(uses, global, g_new0(struct global_use, 1));
	note_atomic_uses(program, uses, false);
	note_atomic_uses(program, uses, true);
	LIST_FOR_EACH(handler, program->handlers)
		for_each_access(handler->routine.body, note_walk, NULL);
	LIST_FOR_EACH(function, program->functions)
		for_each_access(function->routine.body, note_walk, NULL);
}

/* Stripes ------------------------------------------------------------------------------------ */

/* A need's keys, as sets that have a bit for each column. */
struct columns {
	uint32_t foreseen;
	uint32_t varying; /* foreseen, and not a literal */
	uint32_t private;
};

static struct columns columns_of(const struct need *need)
{
	struct columns columns = { 0 };

	for (uint32_t i = 0; i < need->access.keys.count; i++) {
		const struct expr *key = need->foreseen[i];

		columns.foreseen |= (uint32_t)(key != NULL) << i;
		columns.varying |=
			(uint32_t)(key && key->kind != EXPR_NUMBER && key->kind != EXPR_STRING)
			<< i;
		columns.private |= (uint32_t)value_is_private(key) << i;
	}
	return columns;
}

/* How the handlers that run on several CPUs at once use one array. */
struct array_use {
	struct columns columns; /* foreseen in every need that foresees any, and the rest in some */
	bool is_changed_by_key, is_walked;
	bool is_overwritten; /* not only after a test of the array itself */
	bool has_adder, has_other_user;

	/* These are for the lock point that is being looked at. */
	uint32_t modes;
	bool has_conditional_change, has_read;
};

static void note_need(struct array_use *use, const struct need *need)
{
	const struct access *access = &need->access;
	const struct columns columns = columns_of(need);

	use->modes |= weakest_mode(access);
	use->has_read |= only_reads(access);
	use->is_walked |= access->kinds & (ACCESS_FOREACH | ACCESS_SLICE);
	if (!columns.foreseen)
		return;
	use->columns.foreseen &= columns.foreseen;
	use->columns.varying |= columns.varying;
	use->columns.private |= columns.private;
	if (only_reads(access))
		return;
	use->is_changed_by_key = true;
	if (need->is_usual || access->kinds & ACCESS_DELETE)
		use->is_overwritten = true;
	else
		use->has_conditional_change = true;
}

static void finish_lock_point(struct array_use *use)
{
	use->has_adder |= use->modes == SPILE_LOCK_UPDATE;
	use->has_other_user |= use->modes && use->modes != SPILE_LOCK_UPDATE;
	use->is_overwritten |= use->has_conditional_change && !use->has_read;
	use->modes = 0;
	use->has_conditional_change = use->has_read = false;
}

/*
 * Hits with the same key wait for each other in a striped array. So unless its keys are private, an
 * array that some handler only adds to is better summed, and one that is set only after a test, as
 * by `if (!(k in a)) a[k] = 1`, is better read under its own lock.
 */
static bool is_worth_striping(const struct variable *array, const struct array_use *use)
{
	if (array->wraps || array->type == TYPE_AGGREGATE || !use->is_changed_by_key ||
	    !use->has_other_user)
		return false;
	/* Putting the entries in order takes a sort, for which such a hit may not have the time. */
	if (use->is_walked && array->sharing.walk == SPILE_WALKED_IN_ORDER)
		return false;
	return use->columns.private & use->columns.foreseen ||
	       (use->is_overwritten && !use->has_adder);
}

/* One private column is enough, and lets arrays whose other keys differ use the same stripe. */
static uint32_t choose_columns(struct columns columns)
{
	const uint32_t private = columns.private & columns.foreseen;

	return private ? private & -private : columns.varying & columns.foreseen;
}

static struct array_use *use_of(GHashTable *uses, struct variable *array)
{
	struct array_use *use = g_hash_table_lookup(uses, array);

	if (!use) {
		use = g_new0(struct array_use, 1);
		use->columns.foreseen = UINT32_MAX;
		g_hash_table_insert(uses, array, use);
	}
	return use;
}

void choose_striped_arrays(const need_list *lists, uint32_t count)
{
	g_autoptr(GHashTable) uses = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	GHashTableIter each;
	void *key, *value;

	for (uint32_t i = 0; i < count; i++) {
		LIST_FOR_EACH(need, lists[i])
			note_need(use_of(uses, need->access.variable), need);
		LIST_FOR_EACH(need, lists[i])
			finish_lock_point(use_of(uses, need->access.variable));
	}
	for (g_hash_table_iter_init(&each, uses); g_hash_table_iter_next(&each, &key, &value);) {
		struct variable *array = key;
		const struct array_use *use = value;

		if (is_worth_striping(array, use))
			array->sharing.stripe_columns = choose_columns(use->columns);
		array->sharing.is_summed &= !array->sharing.stripe_columns;
	}
}

/* Modes -------------------------------------------------------------------------------------- */

static bool uses_stripe(const struct need *need)
{
	const uint32_t columns = need->access.variable->sharing.stripe_columns;

	return columns && (columns_of(need).foreseen & columns) == columns;
}

enum spile_lock_mode need_lock_mode(const struct need *need)
{
	if (need->access.variable->sharing.stripe_columns)
		return uses_stripe(need) ? SPILE_LOCK_UPDATE : SPILE_LOCK_WRITE;
	return weakest_mode(&need->access);
}

bool need_is_private(const struct need *need)
{
	return columns_of(need).private & need->access.variable->sharing.stripe_columns;
}

/* Nothing is gained by sharing a private key's stripe. */
enum spile_lock_mode need_stripe_mode(const struct need *need)
{
	if (!uses_stripe(need))
		return SPILE_LOCK_NONE;
	return only_reads(&need->access) && !need_is_private(need) ? SPILE_LOCK_READ :
								     SPILE_LOCK_WRITE;
}

bool need_can_keep_others_waiting(const struct need *need)
{
	return need_lock_mode(need) == SPILE_LOCK_WRITE ||
	       (need_stripe_mode(need) == SPILE_LOCK_WRITE && !need_is_private(need));
}
