/*
 * A global needs a lock if two atomic handlers can be using it at once and one of them writes it.
 * The sleepable handlers that exist run only before and after all the atomic ones.
 */
#include "translator/elab/locks.h"

#include "translator/elab/effects.h"
#include "translator/providers/provider.h"
#include "translator/syntax/walk.h"

enum access {
	READS = 1,
	WRITES = 2
};

/* One handler's uses, through all that it calls. */
struct use_finder {
	struct walker walker;
	GHashTable *accesses; /* by global */
};

struct sharing {
	uint32_t users;
	bool written;
	uint32_t order;
};

static void note(struct walker *walker, const struct expr *expr, enum access access)
{
	GHashTable *accesses = ((struct use_finder *)walker)->accesses;

	if (expr->kind == EXPR_VARIABLE && expr->reference.variable->scope == SCOPE_GLOBAL) {
		const int known =
			GPOINTER_TO_INT(g_hash_table_lookup(accesses, expr->reference.variable));

		g_hash_table_insert(accesses, expr->reference.variable,
				    GINT_TO_POINTER(known | access));
	}
}

static void find_in_expr(struct walker *walker, struct expr **slot)
{
	note(walker, *slot, READS);
	if (expr_target(*slot))
		note(walker, expr_target(*slot), WRITES);
	walk_expr_children(walker, *slot);
}

static void find_in_stmt(struct walker *walker, struct stmt **slot)
{
	if ((*slot)->kind == STMT_DELETE)
		note(walker, (*slot)->operand, WRITES);
	if ((*slot)->kind == STMT_TRY && (*slot)->attempt.message)
		note(walker, (*slot)->attempt.message, WRITES);
	walk_stmt_children(walker, *slot);
}

static void find_in_callee(struct function *function, void *walker)
{
	walk_stmt(walker, &function->routine.body);
}

static GHashTable *find_accesses(struct handler *handler)
{
	struct use_finder finder = { { find_in_expr, find_in_stmt }, g_hash_table_new(NULL, NULL) };

	if (handler->provider->context != CONTEXT_SLEEPABLE &&
	    handler->routine.effects.uses_globals) {
		walk_stmt(&finder.walker, &handler->routine.body);
		for_each_callee(&handler->routine, find_in_callee, &finder);
	}
	return finder.accesses;
}

static void add_user(const struct handler *handler, GHashTable *accesses, GHashTable *sharings)
{
	GHashTableIter each;
	void *key, *access;

	for (g_hash_table_iter_init(&each, accesses);
	     g_hash_table_iter_next(&each, &key, &access);) {
		struct sharing *sharing = g_hash_table_lookup(sharings, key);

		sharing->users += handler->sites.count + handler->provider->fires_concurrently;
		sharing->written |= GPOINTER_TO_INT(access) & WRITES;
		((struct variable *)key)->needs_lock = sharing->users > 1 && sharing->written;
	}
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
				    ((struct lock_use){ key, GPOINTER_TO_INT(access) & WRITES }));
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
}
