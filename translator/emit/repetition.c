// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the code of metered routines that need not charge its work.
 *
 * A handler is often metered only for a loop or a slow call that few of its hits reach. The code
 * that no loop encloses runs a bounded number of times in a hit. Where work.c finds that its worst
 * cost is no more than a handler may have with no meter at all, that code charges nothing. What is
 * left to charge is each loop, each function that a loop can reach, and each slow call.
 */
#include "translator/emit/emitter.h"
#include "translator/syntax/walk.h"

struct marker {
	struct walker walker;
	GHashTable *routines; /* the set of those that charge for all their code */
	GHashTable *uncharged; /* the set of statements and expressions */
};

static void note_callees(struct walker *walker, struct expr **slot)
{
	const struct marker *marker = (struct marker *)walker;
	struct function *callee = (*slot)->kind == EXPR_CALL ? (*slot)->call.function : NULL;

	for (; callee && g_hash_table_add(marker->routines, &callee->routine);
	     callee = callee->fallback)
		walk_stmt(walker, &callee->routine.body);
	walk_expr_children(walker, *slot);
}

static void note_callees_of(const struct marker *marker, struct stmt **slot)
{
	struct marker inner = { { .on_expr = note_callees }, .routines = marker->routines };

	walk_stmt(&inner.walker, slot);
}

static void find_loops(struct walker *walker, struct stmt **slot)
{
	if (stmt_is_loop(*slot))
		note_callees_of((struct marker *)walker, slot);
	else
		walk_stmt_children(walker, *slot);
}

static void spare_expr(struct walker *walker, struct expr **slot)
{
	g_hash_table_add(((struct marker *)walker)->uncharged, *slot);
	walk_expr_children(walker, *slot);
}

static void spare_stmt(struct walker *walker, struct stmt **slot)
{
	if (stmt_is_loop(*slot))
		return;
	g_hash_table_add(((struct marker *)walker)->uncharged, *slot);
	walk_stmt_children(walker, *slot);
}

void find_uncharged_code(struct module_writer *module, GHashTable *costly_handlers)
{
	g_autoptr(GHashTable) routines = g_hash_table_new(NULL, NULL);
	g_autoptr(GList) metered = g_hash_table_get_keys(module->metered);
	struct marker marker = { { .on_stmt = find_loops }, routines, module->uncharged };

	for (const GList *each = metered; each; each = each->next) {
		struct routine *routine = each->data;

		if (g_hash_table_contains(costly_handlers, routine)) {
			g_hash_table_add(routines, routine);
			note_callees_of(&marker, &routine->body);
		} else {
			walk_stmt(&marker.walker, &routine->body);
		}
	}
	marker.walker = (struct walker){ spare_expr, spare_stmt };
	for (const GList *each = metered; each; each = each->next)
		if (!g_hash_table_contains(routines, each->data))
			walk_stmt(&marker.walker, &((struct routine *)each->data)->body);
}
