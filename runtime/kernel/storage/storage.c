// SPDX-License-Identifier: GPL-2.0-or-later
/* Allocates and frees a script's arrays and aggregates. */
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/storage/growth.h"

#include <linux/log2.h>
#include <linux/random.h>

enum {
	/* A growing array starts with tallies for each of its entries on at most this many CPUs. */
	FIRST_TALLY_CPUS = 8,
};

/* Arrays are sorted by the kernel's list_sort(). */
static_assert(sizeof(struct spile_link) == sizeof(struct list_head));
static_assert(offsetof(struct spile_link, previous) == offsetof(struct list_head, prev));

static int create_pool(struct pool *pool, u64 count, bool grows)
{
	return spile_can_spare(count * pool->item_size) ? spile_growth_fill(pool, count, grows) :
							  -ENOMEM;
}

static int create_table(struct spile_array *array, u32 capacity)
{
	const u32 bits = clamp_t(u32, order_base_2(capacity), 1, MOST_TABLE_BITS - 1);
	struct spile_entry **buckets = spile_allocate_gently(sizeof(*buckets) << bits);

	if (!buckets)
		return -ENOMEM;
	spile_array_init_table(array, buckets, bits);
	return 0;
}

static int create_array(struct spile_array *array)
{
	const struct spile_array_shape *shape = array->shape;
	const bool grows = !shape->capacity;
	const u64 capacity = shape->capacity ?: FIRST_ENTRIES;
	const u32 cpus = grows ? min_t(u32, nr_cpu_ids, FIRST_TALLY_CPUS) : nr_cpu_ids;
	struct array_store *store = kzalloc(sizeof(*store), GFP_KERNEL);

	if (!store)
		return -ENOMEM;
	spile_array_init(array, store, get_random_u64());
	if (shape->aggregate && create_pool(&store->tallies, capacity * cpus, grows))
		return -ENOMEM;
	return create_pool(&store->entries, capacity, grows) ?: create_table(array, capacity);
}

static void destroy_array(struct spile_array *array)
{
	if (array->store)
		spile_array_deinit(array, kvfree);
	kfree(array->store);
}

static int create_aggregate(struct spile_aggregate *aggregate)
{
	void *memory = spile_allocate_zeroed(1, spile_aggregate_size(aggregate->shape));

	if (!memory)
		return -ENOMEM;
	spile_aggregate_init(aggregate, memory);
	return 0;
}

static int create(void)
{
	int result = 0;

	for (u32 i = 0; !result && i < spile_script.array_count; i++)
		result = create_array(spile_script.arrays[i]);
	for (u32 i = 0; !result && i < spile_script.aggregate_count; i++)
		result = create_aggregate(spile_script.aggregates[i]);
	return result ?: spile_growth_start();
}

static void destroy(void)
{
	spile_growth_stop();
	for (u32 i = 0; i < spile_script.array_count; i++)
		destroy_array(spile_script.arrays[i]);
	for (u32 i = 0; i < spile_script.aggregate_count; i++)
		kvfree(spile_script.aggregates[i]->tallies);
}

static u64 count_entries(void)
{
	u64 count = 0;

	for (u32 i = 0; i < spile_script.array_count; i++)
		count += pool_taken(&spile_script.arrays[i]->store->entries);
	return count;
}

const struct spile_facility spile_storage = { create, destroy, .count_entries = count_entries };
