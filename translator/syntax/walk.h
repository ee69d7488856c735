/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tree walker. It alone knows which children each kind of node has. */
#pragma once

#include "translator/syntax/tree.h"

/*
 * A hook gets the slot that holds a node, so it can replace the node. It goes deeper by calling
 * walk_*_children(), which is all that happens where a hook is NULL. Embed the walker in a pass's
 * state, as its first member.
 */
struct walker {
	void (*on_expr)(struct walker *walker, struct expr **slot);
	void (*on_stmt)(struct walker *walker, struct stmt **slot);
};

/* An empty slot is passed over. Children are visited in the order in which they are written. */
void walk_expr(struct walker *walker, struct expr **slot);
void walk_stmt(struct walker *walker, struct stmt **slot);
void walk_expr_children(struct walker *walker, struct expr *expr);
void walk_stmt_children(struct walker *walker, struct stmt *stmt);
/* An `on_stmt` for a walk that keeps to one statement's own expressions. */
void walk_no_stmt(struct walker *walker, struct stmt **slot);

typedef bool expr_predicate(const struct expr *expr, const void *data);

/* Whether any expression at or below the node, which may be NULL, passes the test. */
bool expr_contains(struct expr *expr, expr_predicate *test, const void *data);
bool stmt_contains(struct stmt *stmt, expr_predicate *test, const void *data);

/*
 * These count the statements and expressions at and below a node. Counting ends soon after `most`.
 */
uint64_t stmt_node_count(struct stmt *stmt, uint64_t most);
uint64_t expr_node_count(struct expr *expr);

/*
 * Guards the C stack. Some walks follow calls, so the script decides how deep they go. Once a walk
 * has used `bytes` of stack below the caller of this function, `refuse` is called, and must not
 * return.
 */
void walk_limit_stack(size_t bytes, void (*refuse)(void));

/* These make a deep copy. The copy still points to the same variables and functions. */
struct expr *expr_clone(struct arena *arena, struct expr *expr);
struct stmt *stmt_clone(struct arena *arena, struct stmt *stmt);
