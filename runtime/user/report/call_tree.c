// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/report/call_tree.h"

#include <string.h>

/* Orders samples by the names along their paths. A path comes before those that go on from it. */
static int compare_samples(const void *left, const void *right)
{
	const location_list a = (*(struct sample *const *)left)->path->locations,
			    b = (*(struct sample *const *)right)->path->locations;

	for (uint32_t i = 0; i < MIN(a.count, b.count); i++)
		if (a.items[i]->function_number != b.items[i]->function_number)
			return strcmp(a.items[i]->function, b.items[i]->function) ?:
				       (int)a.items[i]->kind - (int)b.items[i]->kind;
	return (int)a.count - (int)b.count;
}

call_tree call_tree_of(const struct profile *profile)
{
	const uint32_t count = profile->samples.count;
	struct sample **sorted = g_new(struct sample *, count + 1);

	for (uint32_t i = 0; i < count; i++)
		sorted[i] = profile->samples.items[i];
	qsort(sorted, count, LIST_ITEM_SIZE(profile->samples), compare_samples);
	return (call_tree){ sorted,
			    { .total = profile->total,
			      .first = sorted,
			      .deeper = sorted,
			      .end = sorted + count } };
}

void call_tree_deinit(call_tree *tree)
{
	g_free(tree->sorted);
}

bool call_node_next_child(const struct call_node *parent, struct call_node *child)
{
	struct sample *const *const first = child->end;

	if (first == parent->end)
		return false;
	*child = (struct call_node){ .location = (*first)->path->locations.items[parent->depth],
				     .depth = parent->depth + 1,
				     .first = first,
				     .deeper = first,
				     .end = first };
	for (; child->end < parent->end; child->end++) {
		const struct sample *sample = *child->end;
		const location_list locations = sample->path->locations;

		if (locations.items[parent->depth]->function_number !=
		    child->location->function_number)
			break;
		child->total += sample->weight;
		if (locations.count == child->depth) {
			child->self += sample->weight;
			child->deeper++;
		}
	}
	return true;
}
