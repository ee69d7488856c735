// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/report/call_tree.h"

#include <string.h>

/* A path comes before those that go on from it. */
static int compare_samples(const void *left, const void *right)
{
	const place_list a = (*(struct sample *const *)left)->path->places,
			 b = (*(struct sample *const *)right)->path->places;

	for (uint32_t i = 0; i < MIN(a.count, b.count); i++)
		if (a.items[i]->function_number != b.items[i]->function_number)
			return strcmp(a.items[i]->function, b.items[i]->function) ?:
				       (int)a.items[i]->sort - (int)b.items[i]->sort;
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
	*child = (struct call_node){ .place = (*first)->path->places.items[parent->depth],
				     .depth = parent->depth + 1,
				     .first = first,
				     .deeper = first,
				     .end = first };
	for (; child->end < parent->end; child->end++) {
		const struct sample *sample = *child->end;
		const place_list places = sample->path->places;

		if (places.items[parent->depth]->function_number != child->place->function_number)
			break;
		child->total += sample->weight;
		if (places.count == child->depth) {
			child->self += sample->weight;
			child->deeper++;
		}
	}
	return true;
}
