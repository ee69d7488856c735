// SPDX-License-Identifier: GPL-2.0-or-later
/* Sorting an array's list, for foreach. */
#include "runtime/kernel/containers/store.h"

enum {
	/* A limit of up to this many is met in one pass, which is quicker than a full sort. */
	MOST_PICKED = 32,
	WORK_TO_COMPARE = 56,
	WORK_PER_BYTE = 7,
};

struct ordering {
	struct spile_context *c;
	struct spile_field by;
	bool descending;
};

static uint32_t shorter_length(const struct spile_string *a, const struct spile_string *b)
{
	return a->length < b->length ? a->length : b->length;
}

static const void *field_of(const struct list_head *link, struct spile_field field)
{
	const struct spile_entry *entry = (const struct spile_entry *)link;

	return field.is_string && field.is_key ? spile_key_string(entry, field.offset) :
						 spile_field_at(entry, field.offset);
}

/* A sort cannot be broken off, so after an error it runs on without comparing. */
static int belongs_after(void *data, const struct list_head *left, const struct list_head *right)
{
	struct ordering *ordering = data;
	const void *a = field_of(ordering->descending ? right : left, ordering->by);
	const void *b = field_of(ordering->descending ? left : right, ordering->by);
	const uint32_t length = ordering->by.is_string ? shorter_length(a, b) : 0;

	if (!spile_work(ordering->c, WORK_TO_COMPARE + WORK_PER_BYTE * length))
		ordering->c->work_left = SPILE_WORK_SLICE;
	if (spile_unwinding(ordering->c))
		return 0;
	return ordering->by.is_string ? spile_string_compare(a, b) > 0 :
					*(const int64_t *)a > *(const int64_t *)b;
}

static void move_to_front(struct spile_link *head, struct spile_link *link)
{
	spile_unlink(link);
	*link = (struct spile_link){ head->next, head };
	head->next->previous = link;
	head->next = link;
}

/* Moves the `wanted` entries that sort first to the front. The rest keep their order. */
static void pick_leaders(struct ordering *ordering, struct spile_link *head, uint32_t wanted)
{
	struct list_head *leaders[MOST_PICKED];
	uint32_t count = 0;

	for (struct spile_link *link = head->next; link != head; link = link->next) {
		struct list_head *entry = (struct list_head *)link;
		uint32_t place;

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
		move_to_front(head, (struct spile_link *)leaders[--count]);
}

void spile_sort_list(struct spile_context *c, struct spile_link *head, uint64_t count,
		     struct spile_field by, bool descending)
{
	struct ordering ordering = { c, by, descending };

	if (!spile_unwinding(c) &&
	    spile_admit_work(c, count * spile_highest_bit(count) * WORK_TO_COMPARE))
		list_sort(&ordering, (struct list_head *)head, belongs_after);
}

void spile_array_sort(struct spile_context *c, struct spile_array *array, struct spile_field by,
		      bool descending, int64_t wanted)
{
	if (wanted > MOST_PICKED)
		spile_sort_list(c, &array->order, array->entries->taken, by, descending);
	else if (wanted > 0 && !spile_unwinding(c))
		pick_leaders(&(struct ordering){ c, by, descending }, &array->order, wanted);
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
