// SPDX-License-Identifier: GPL-2.0-or-later
/* Sorting an array's list, for foreach. */
#include "runtime/kernel/containers/store.h"
#include "runtime/kernel/core/long_hit.h"

#include <linux/list.h>
#include <linux/list_sort.h>

/* Up to this many leaders are found in one pass, which is quicker than sorting it all. */
enum {
	MOST_PICKED = 32,
	WORK_TO_COMPARE = 56,
	WORK_PER_BYTE = 7,
};

static_assert(sizeof(struct spile_link) == sizeof(struct list_head));
static_assert(offsetof(struct spile_link, previous) == offsetof(struct list_head, prev));

struct ordering {
	struct spile_context *c;
	struct spile_field by;
	bool descending;
};

/* A sort cannot be broken off, so after an error it runs on without comparing. */
static int belongs_after(void *data, const struct list_head *left, const struct list_head *right)
{
	struct ordering *ordering = data;
	const void *a = spile_field_at((const struct spile_entry *)left, ordering->by.offset);
	const void *b = spile_field_at((const struct spile_entry *)right, ordering->by.offset);
	const u32 length = ordering->by.is_string ? min(((const struct spile_string *)a)->length,
							((const struct spile_string *)b)->length) :
						    0;

	if (!spile_work(ordering->c, WORK_TO_COMPARE + WORK_PER_BYTE * length))
		ordering->c->work_left = SPILE_WORK_SLICE;
	if (spile_unwinding(ordering->c))
		return 0;
	if (ordering->descending)
		swap(a, b);
	return ordering->by.is_string ? spile_string_compare(a, b) > 0 :
					*(const s64 *)a > *(const s64 *)b;
}

/* Moves the leaders to the front, and leaves the rest in the order that they had. */
static void pick_leaders(struct ordering *ordering, struct list_head *head, u32 wanted)
{
	struct list_head *leaders[MOST_PICKED], *entry;
	u32 count = 0;

	list_for_each(entry, head)
	{
		u32 place;

		if (spile_unwinding(ordering->c))
			break;
		if (count == wanted && !belongs_after(ordering, leaders[count - 1], entry))
			continue;
		count += count < wanted;
		for (place = count - 1; place && belongs_after(ordering, leaders[place - 1], entry);
		     place--)
			leaders[place] = leaders[place - 1];
		leaders[place] = entry;
	}
	while (count)
		list_move(leaders[--count], head);
}

void spile_array_sort(struct spile_context *c, struct spile_array *array, struct spile_field by,
		      bool descending, int64_t wanted)
{
	struct ordering ordering = { c, by, descending };
	const u64 count = array->entries->taken;
	struct list_head *head = (struct list_head *)&array->order;

	if (spile_unwinding(c) || wanted <= 0)
		return;
	if (wanted <= MOST_PICKED)
		pick_leaders(&ordering, head, wanted);
	else if (spile_admit_work(c, count * ilog2(count | 1) * WORK_TO_COMPARE))
		list_sort(&ordering, head, belongs_after);
}

void spile_array_rank(struct spile_context *c, struct spile_array *array,
		      enum spile_statistic statistic)
{
	const struct spile_array_shape *shape = array->shape;
	const struct spile_entry *entry;

	for_each_entry(c, entry, array, work_for_tallies() * (statistic == SPILE_VARIANCE ? 2 : 1))
		spile_summarize(shape->aggregate, spile_tallies_of(shape, entry), statistic,
				spile_field_at(entry, shape->value.offset));
}
