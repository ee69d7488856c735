// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes and frees a script's arrays and aggregates. */
#include "runtime/kernel/containers/store.h"

#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/storage/growth.h"

#include <linux/log2.h>
#include <linux/random.h>

enum {
	/* A growing array starts with tallies for each of its entries on so many CPUs. */
	FIRST_TALLY_CPUS = 8,
};

static int create_pool(struct pool *pool, size_t item_size, u64 count, bool grows)
{
	pool->item_size = item_size;
	return spile_can_spare(count * item_size) ? spile_growth_fill(pool, count, grows) : -ENOMEM;
}

static int create_table(struct spile_array *array, u32 capacity)
{
	struct array_store *store = array->store;
	const u32 bits = clamp_t(u32, order_base_2(capacity), 1, MOST_TABLE_BITS - 1);
	const size_t size = sizeof(struct spile_entry *) << bits;
	struct spile_entry **buckets = spile_allocate_gently(size);

	if (!buckets)
		return -ENOMEM;
	memset(buckets, 0, size);
	for (u32 bit = 0; bit < bits; bit++)
		array->buckets[bit] = buckets;
	store->first_bits = bits;
	store->table_bits = bits;
	array->extent = (BIT(bits) - 1) << 32 | BIT(bits);
	array->seed = get_random_u64();
	array->order = (struct spile_link){ &array->order, &array->order };
	return 0;
}

static int create_array(struct spile_array *array)
{
	const struct spile_array_shape *shape = array->shape;
	const bool grows = !shape->capacity;
	const u64 capacity = shape->capacity ?: FIRST_ENTRIES;
	const u32 cpus = grows ? min_t(u32, nr_cpu_ids, FIRST_TALLY_CPUS) : nr_cpu_ids;
	const size_t list_size = shape->aggregate ? nr_cpu_ids * sizeof(struct spile_tally *) : 0;
	struct array_store *store = kzalloc(sizeof(*store), GFP_KERNEL);

	array->store = store;
	array->entries = store ? &store->entries.front : NULL;
	if (!store)
		return -ENOMEM;
	store->tallies.low_mark = store->tallies.dry_mark = U64_MAX;
	if (shape->aggregate &&
	    create_pool(&store->tallies, tally_size(shape->aggregate), capacity * cpus, grows))
		return -ENOMEM;
	return create_pool(&store->entries, sizeof(struct spile_entry) + shape->size + list_size, capacity, grows) ?:
		       create_table(array, capacity);
}

static void destroy_array(struct spile_array *array)
{
	struct array_store *store = array->store;

	if (!store)
		return;
	kvfree(array->buckets[0]);
	for (u32 bit = store->first_bits; bit < store->table_bits; bit++)
		kvfree(array->buckets[bit] + BIT(bit));
	spile_pool_destroy(&store->entries);
	spile_pool_destroy(&store->tallies);
	kfree(store);
}

static int create(void)
{
	int result = 0;

	for (u32 i = 0; !result && i < spile_script.array_count; i++)
		result = create_array(spile_script.arrays[i]);
	for (u32 i = 0; !result && i < spile_script.aggregate_count; i++)
		result = spile_aggregate_create(spile_script.aggregates[i]);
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
		count += spile_script.arrays[i]->store->entries.front.taken;
	return count;
}

const struct spile_facility spile_storage = { create, destroy, .count_entries = count_entries };
