// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The lock analysis. The language promises that a handler is atomic with respect to the globals
 * that it uses. The runtime keeps that promise with one lock for each global, and this pass leaves
 * out every lock that it can.
 *
 * A global needs a lock only if both of these hold:
 *
 * - Two hits can use it at once. That takes two sites whose handlers reach it, or one site that can
 *   fire on several CPUs together. Sleepable handlers do not count, and take no locks: those that
 *   exist run only before and after all the atomic ones.
 * - Its uses conflict. They do not if all are reads, or if all are <<<, which the runtime makes
 *   safe against itself. Sorting is no mere read, since it reorders the entries.
 *
 * A handler's uses are those of its own code and of every function that it can reach, on any path.
 * They give its mode for each lock. For a plain global that is shared if it only reads, and
 * otherwise exclusive. An aggregate's lock has a part for each CPU: a handler that only does <<<
 * takes its own CPU's part, and any other takes all the parts.
 *
 * Each handler's list is sorted by the order of the program's globals. All handlers thus take locks
 * in one order, and cannot deadlock. emit/ chooses the statement at which they are taken.
 */
#include "translator/analysis/locks.h"

#include "translator/analysis/effects.h"
#include "translator/providers/provider.h"

/* How all the atomic handlers together use one global. */
struct global_use {
	uint32_t users; /* more than 1 if two hits can use it at once */
	uint32_t accesses; /* bits of enum access */
	uint32_t order; /* its index among the program's globals */
};

/*
 * Adds a use to a handler's table. <<< on an array that wraps is a write too, since it may evict an
 * entry.
 */
static void note_access(const struct expr *reference, uint32_t access, void *accesses)
{
	struct variable *variable = reference->reference.variable;

	if (access & ACCESS_ACCUMULATE && variable->wraps)
		access |= ACCESS_WRITE;
	if (variable->scope == SCOPE_GLOBAL)
		g_hash_table_insert(
			accesses, variable,
			GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(accesses, variable)) |
					 access));
}

/* Returns a table from each global that the handler can reach to how it uses it. */
static GHashTable *find_accesses(struct handler *handler)
{
	GHashTable *accesses = g_hash_table_new(NULL, NULL);

	if (handler->provider->context != SPILE_IN_SLEEPABLE &&
	    handler->routine.effects.uses_globals)
		for_each_access_through_calls(handler->routine.body, note_access, accesses);
	return accesses;
}

static void add_user(const struct handler *handler, GHashTable *accesses, GHashTable *global_uses)
{
	GHashTableIter each;
	void *key, *access;

	for (g_hash_table_iter_init(&each, accesses);
	     g_hash_table_iter_next(&each, &key, &access);) {
		struct global_use *use = g_hash_table_lookup(global_uses, key);

		use->users += handler->sites.count + handler->provider->fires_concurrently;
		use->accesses |= GPOINTER_TO_UINT(access);
		((struct variable *)key)->needs_lock = use->users > 1 &&
						       use->accesses != ACCESS_READ &&
						       use->accesses != ACCESS_ACCUMULATE;
	}
}

static enum spile_lock_mode mode_for(const struct variable *global, uint32_t accesses)
{
	if (global->type == TYPE_AGGREGATE)
		return accesses == ACCESS_ACCUMULATE ? SPILE_LOCK_THIS_CPU : SPILE_LOCK_ALL_CPUS;
	return accesses == ACCESS_READ ? SPILE_LOCK_SHARED : SPILE_LOCK_EXCLUSIVE;
}

static int compare_order(const void *left, const void *right, void *global_uses)
{
	const struct global_use *a =
		g_hash_table_lookup(global_uses, ((const struct lock_use *)left)->global);
	const struct global_use *b =
		g_hash_table_lookup(global_uses, ((const struct lock_use *)right)->global);

	return (int)a->order - (int)b->order;
}

static void list_locks(struct arena *arena, struct handler *handler, GHashTable *accesses,
		       GHashTable *global_uses)
{
	GHashTableIter each;
	void *key, *access;

	for (g_hash_table_iter_init(&each, accesses); g_hash_table_iter_next(&each, &key, &access);)
		if (((struct variable *)key)->needs_lock)
			LIST_APPEND(arena, handler->locks,
				    ((struct lock_use){ key,
							mode_for(key, GPOINTER_TO_UINT(access)) }));
	g_qsort_with_data(handler->locks.items, (int)handler->locks.count,
			  LIST_ITEM_SIZE(handler->locks), compare_order, global_uses);
}

void plan_locks(struct compilation *compilation, struct program *program)
{
	g_autoptr(GPtrArray) accesses =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
	g_autoptr(GHashTable) global_uses = g_hash_table_new(NULL, NULL);

	for (uint32_t i = 0; i < program->globals.count; i++)
		g_hash_table_insert(global_uses, program->globals.items[i],
				    arena_copy(compilation->arena,
					       &(struct global_use){ .order = i },
					       sizeof(struct global_use)));
	LIST_FOR_EACH(handler, program->handlers) {
		g_ptr_array_add(accesses, find_accesses(handler));
		add_user(handler, accesses->pdata[accesses->len - 1], global_uses);
	}
	for (uint32_t i = 0; i < program->handlers.count; i++)
		list_locks(compilation->arena, program->handlers.items[i], accesses->pdata[i],
			   global_uses);
	LIST_FOR_EACH(global, program->globals)
		if (global->needs_lock && global->type == TYPE_AGGREGATE)
			global->aggregate.lock_number = program->aggregate_lock_count++;
}
