/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The paths of a profile, merged by function. Stored nodes would take many times the memory of the
 * paths, so a node is only a run of the sorted samples, found as its parent is walked.
 */
#pragma once

#include "runtime/user/report/profiles.h"

struct call_node {
	const struct location *location; /* NULL at the root */
	int64_t total, self; /* the weight with its children's, and without */
	uint32_t depth;
	/* The node's samples. Those from `deeper` on belong to its children. */
	struct sample *const *first, *const *deeper, *const *end;
};

typedef struct {
	struct sample **sorted;
	struct call_node root;
} call_tree;

call_tree call_tree_of(const struct profile *profile);
void call_tree_deinit(call_tree *tree);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(call_tree, call_tree_deinit)

/* Moves `child` on to the next child in the order of their names. Returns false after the last. */
bool call_node_next_child(const struct call_node *parent, struct call_node *child);

#define CALL_NODE_FOR_EACH_CHILD(child, parent)                    \
	for (struct call_node child = { .end = (parent)->deeper }; \
	     call_node_next_child(parent, &(child));)
