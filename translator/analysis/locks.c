// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A global needs a lock if two atomic handlers can be using it at once in ways that conflict. The
 * sleepable handlers that exist run only before and after all the atomic ones.
 */
#include "translator/analysis/locks.h"

#include "translator/analysis/effects.h"
#include "translator/providers/provider.h"

struct sharing {
	uint32_t users;
	uint32_t accesses;
	uint32_t order;
};

/* Making room in an array that wraps removes an entry. */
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

static void add_user(const struct handler *handler, GHashTable *accesses, GHashTable *sharings)
{
	GHashTableIter each;
	void *key, *access;

	for (g_hash_table_iter_init(&each, accesses);
	     g_hash_table_iter_next(&each, &key, &access);) {
		struct sharing *sharing = g_hash_table_lookup(sharings, key);

		sharing->users += handler->sites.count + handler->provider->fires_concurrently;
		sharing->accesses |= GPOINTER_TO_UINT(access);
		((struct variable *)key)->needs_lock = sharing->users > 1 &&
						       sharing->accesses != ACCESS_READ &&
						       sharing->accesses != ACCESS_ACCUMULATE;
	}
}

static enum spile_lock_mode mode_for(const struct variable *global, uint32_t accesses)
{
	if (global->type == TYPE_AGGREGATE)
		return accesses == ACCESS_ACCUMULATE ? SPILE_LOCK_THIS_CPU : SPILE_LOCK_ALL_CPUS;
	return accesses == ACCESS_READ ? SPILE_LOCK_SHARED : SPILE_LOCK_EXCLUSIVE;
}

static int compare_order(const void *left, const void *right, void *sharings)
{
	const struct sharing *a =
		g_hash_table_lookup(sharings, ((const struct lock_use *)left)->global);
	const struct sharing *b =
		g_hash_table_lookup(sharings, ((const struct lock_use *)right)->global);

	return (int)a->order - (int)b->order;
}

static void list_locks(struct arena *arena, struct handler *handler, GHashTable *accesses,
		       GHashTable *sharings)
{
	GHashTableIter each;
	void *key, *access;

	for (g_hash_table_iter_init(&each, accesses); g_hash_table_iter_next(&each, &key, &access);)
		if (((struct variable *)key)->needs_lock)
			LIST_APPEND(arena, handler->locks,
				    ((struct lock_use){ key,
							mode_for(key, GPOINTER_TO_UINT(access)) }));
	g_qsort_with_data(handler->locks.items, (int)handler->locks.count,
			  LIST_ITEM_SIZE(handler->locks), compare_order, sharings);
}

void plan_locks(struct compilation *compilation, struct program *program)
{
	g_autoptr(GPtrArray) accesses =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
	g_autoptr(GHashTable) sharings = g_hash_table_new(NULL, NULL);

	for (uint32_t i = 0; i < program->globals.count; i++)
		g_hash_table_insert(sharings, program->globals.items[i],
				    arena_copy(compilation->arena, &(struct sharing){ .order = i },
					       sizeof(struct sharing)));
	LIST_FOR_EACH(handler, program->handlers) {
		g_ptr_array_add(accesses, find_accesses(handler));
		add_user(handler, accesses->pdata[accesses->len - 1], sharings);
	}
	for (uint32_t i = 0; i < program->handlers.count; i++)
		list_locks(compilation->arena, program->handlers.items[i], accesses->pdata[i],
			   sharings);
	LIST_FOR_EACH(global, program->globals)
		if (global->needs_lock && global->type == TYPE_AGGREGATE)
			global->aggregate.lock_number = program->aggregate_lock_count++;
}
