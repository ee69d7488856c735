// SPDX-License-Identifier: GPL-2.0-or-later
/* Summed globals: additions on each CPU's own lines, and their folding. */
#include "testsuite/unit/containers/platform.h"

enum {
	KEYS = 3 * SPILE_CACHED_DELTAS, /* so that deltas must make way for each other */
	ADDITIONS = 6000,
};

static const struct spile_lock_set adding = { LOCK_SET(USE(0, UPDATE)) };
static const struct spile_lock_set reading = { LOCK_SET(USE(0, READ)) };
static const struct spile_array_shape shape = {
	.name = "counts",
	.key_count = 1,
	.keys = { { .is_key = true } },
	.value = { sizeof(int64_t) },
	.size = 2 * sizeof(int64_t),
	.is_summed = true,
};
static struct spile_array *array;

static void set_up(void)
{
	array = create_array(&shape, 1);
	add_items(&array->store->entries, KEYS);
	add_buckets(array);
}

static void add(struct spile_context *c, int64_t key, int64_t amount)
{
	lock_until_taken(c, &adding);
	spile_add(c, &number_sum, amount);
	spile_add_to_entry(
		c, &array_sum, shape.size,
		value_of(array, spile_find_or_add(c, &shape, array, &(union spile_key){ key })),
		amount);
	end_hit(c);
}

static int64_t stored_total(void)
{
	const struct spile_entry *entry = spile_entry_after(array, &array->order);
	int64_t total = 0;

	for (; entry; entry = spile_entry_after(array, &entry->order))
		total += *value_of(array, entry);
	return total;
}

CASE(additions_stay_on_their_cpus_until_someone_looks)
{
	set_up();
	add(context_of(0), 0, 7);
	check("the number, while its lock is closed", *number_sum.number, 7);
	open_locks(&adding);
	for (uint32_t cpu = 0; cpu < CPUS; cpu++)
		for (int64_t key = 0; key < SPILE_CACHED_DELTAS; key++)
			add(context_of(cpu), key, -1);
	check("the stored number", *number_sum.number, 7);
	check("the stored elements", stored_total(), 7);

	lock_until_taken(context_of(1), &reading);
	check("the number for a reader", *number_sum.number, 7 - CPUS * SPILE_CACHED_DELTAS);
	check("the elements for a reader", stored_total(), 7 - CPUS * SPILE_CACHED_DELTAS);
	end_hit(context_of(1));
	spile_fold_deltas(NULL);
	check("a second fold adds nothing", stored_total(), *number_sum.number);
	destroy_array(array);
}

static void add_and_audit(uint32_t cpu)
{
	struct spile_context *c = context_of(cpu);

	for (uint32_t i = 1; i <= ADDITIONS; i++) {
		add(c, random_below(KEYS), 3);
		if (i % 1000)
			continue;
		lock_until_taken(c, &reading);
		check("the elements add up to the number", stored_total(), *number_sum.number);
		end_hit(c);
	}
}

CASE(racing_additions_are_exact_with_more_keys_than_deltas)
{
	set_up();
	run_threads(CPUS, add_and_audit);
	spile_fold_deltas(NULL);
	check("the number", *number_sum.number, 3LL * CPUS * ADDITIONS);
	check("the elements", stored_total(), 3LL * CPUS * ADDITIONS);
	check("the keys", (int64_t)array->entries->taken, KEYS);
	destroy_array(array);
}
