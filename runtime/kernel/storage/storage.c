// SPDX-License-Identifier: GPL-2.0-or-later
/* Allocates and frees a script's arrays and aggregates. */
#include "runtime/kernel/core/cpus.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/storage/growth.h"
#include "runtime/kernel/storage/stamps.h"

#include <linux/log2.h>
#include <linux/random.h>

enum {
	/* A growing array starts with tallies for each of its entries on at most this many CPUs. */
	FIRST_TALLY_CPUS = 8,
};

/* Arrays are sorted by the kernel's list_sort(). */
static_assert(sizeof(struct spile_link) == sizeof(struct list_head));
static_assert(offsetof(struct spile_link, previous) == offsetof(struct list_head, prev));

static int fill_pool(struct pool *pool, u64 count)
{
	if (count <= pool->capacity)
		return 0;
	if (!spile_can_spare((count - pool->capacity) * pool->item_size))
		return -ENOMEM;
	return spile_growth_fill(pool, count);
}

/* The pool starts with `count` items, or with `most_needed` if that is fewer. */
static int create_pool(struct pool *pool, u64 count, u64 most_needed, u64 most_per_hit)
{
	pool->most_needed = most_needed;
	pool->most_per_hit = most_per_hit;
	return fill_pool(pool, min(count, most_needed));
}

/* One hit may fill an array of fixed size as far as MAXACTION lets it. */
static u64 entries_per_hit(const struct spile_array_shape *shape)
{
	return max_t(u64, ENTRIES_PER_HIT,
		     min_t(u64, shape->capacity, spile_script.most_actions / 4 * 3));
}

/* Each long key takes at most one slab. */
static int create_texts(struct spile_array *array)
{
	const struct spile_array_shape *shape = array->shape;
	const u64 per_hit = entries_per_hit(shape);
	u64 strings = 0;

	for (u32 i = 0; i < shape->key_count; i++)
		strings += shape->keys[i].is_string;
	if (!strings || spile_script.string_room <= SPILE_SHORT_KEY_ROOM)
		return 0;
	return create_pool(&array->store->texts.slabs,
			   strings * per_hit * FIRST_ENTRIES / ENTRIES_PER_HIT,
			   strings * shape->capacity ?: U64_MAX, strings * per_hit);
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

/* The kernel aligns an allocation whose size is a power of two to that size, or to a page. */
static int create_stripes(struct spile_array *array)
{
	array->stripes = spile_allocate_zeroed(SPILE_STRIPES, sizeof(*array->stripes));
	return array->stripes ? 0 : -ENOMEM;
}

/* An array of fixed size has all the tallies that its CPUs can need. A late CPU brings its own. */
static int create_tallies(struct spile_array *array)
{
	struct tallies *tallies = &array->store->tallies;
	const u32 capacity = array->shape->capacity;
	u64 count;

	if (!array->shape->aggregate)
		return 0;
	if (capacity) {
		count = spile_tallies_needed(tallies, capacity, spile_listed_cpus);
		return create_pool(&tallies->pool, count, count, ENTRIES_PER_HIT);
	}
	count = spile_tallies_needed(tallies, FIRST_ENTRIES,
				     min_t(u32, spile_listed_cpus, FIRST_TALLY_CPUS));
	return create_pool(&tallies->pool, max_t(u64, count, FIRST_ENTRIES), U64_MAX,
			   ENTRIES_PER_HIT);
}

/* The nodes depend on the values and not only on the keys, so they grow in any kind of array. */
static int create_sketches(struct spile_array *array)
{
	const struct spile_array_shape *shape = array->shape;
	const u64 per_hit = SPILE_NODES_FOR_A_VALUE * entries_per_hit(shape);
	const u64 tallies = min_t(u64, shape->capacity ?: FIRST_ENTRIES, FIRST_ENTRIES) *
			    min_t(u32, spile_listed_cpus, FIRST_TALLY_CPUS);

	if (!shape->aggregate || !shape->aggregate->has_sketch)
		return 0;
	return create_pool(&array->store->tallies.nodes,
			   2 * per_hit + SPILE_NODES_FOR_A_VALUE * tallies, U64_MAX, per_hit);
}

static int create_array(struct spile_array *array)
{
	const struct spile_array_shape *shape = array->shape;
	const u64 capacity = shape->capacity ?: FIRST_ENTRIES;
	struct array_store *store = kzalloc(array_store_size(shape), GFP_KERNEL);
	int result;

	if (!store)
		return -ENOMEM;
	spile_array_init(array, store, get_random_u64());
	result =
		create_pool(&store->entries, capacity, shape->capacity ?: U64_MAX, ENTRIES_PER_HIT);
	result = result ?: create_tallies(array);
	result = result ?: create_sketches(array);
	result = result ?: create_texts(array);
	if (result)
		return result;
	return shape->stripe_columns ? create_stripes(array) : create_table(array, capacity);
}

static void destroy_array(struct spile_array *array)
{
	if (array->store)
		spile_array_deinit(array, kvfree);
	kfree(array->store);
}

static int create_aggregate(struct spile_aggregate *aggregate)
{
	aggregate->tallies = spile_allocate_zeroed(nr_cpu_ids, sizeof(struct spile_tally *));
	return aggregate->tallies ? 0 : -ENOMEM;
}

static int create(void)
{
	int result = 0;

	spile_stamps_init();
	spile_listed_cpus = num_online_cpus();
	for (u32 i = 0; !result && i < spile_script.array_count; i++)
		result = create_array(spile_script.arrays[i]);
	for (u32 i = 0; !result && i < spile_script.aggregate_count; i++)
		result = create_aggregate(spile_script.aggregates[i]);
	return result ?: spile_growth_start();
}

/* A CPU's tallies for all the global aggregates lie together, on lines that no other CPU's share.
 */
static int add_cpu_to_aggregates(struct spile_context *c)
{
	size_t size = 0;
	char *memory;

	if (!spile_script.aggregate_count)
		return 0;
	for (u32 i = 0; i < spile_script.aggregate_count; i++)
		size += global_tally_room(spile_script.aggregates[i]->shape);
	memory = spile_allocate_for_cpu(c, size);
	if (!memory)
		return -ENOMEM;
	for (u32 i = 0; i < spile_script.aggregate_count; i++) {
		spile_script.aggregates[i]->tallies[c->cpu] = (struct spile_tally *)memory;
		memory += global_tally_room(spile_script.aggregates[i]->shape);
	}
	return 0;
}

static int add_cpu_to_array(const struct spile_context *c, struct spile_array *array)
{
	const struct spile_array_shape *shape = array->shape;
	struct tallies *tallies = &array->store->tallies;

	if (!shape->aggregate || !shape->capacity)
		return 0;
	return fill_pool(&tallies->pool,
			 spile_tallies_needed(tallies, shape->capacity, c->cpu + 1));
}

static int add_cpu_to_storage(struct spile_context *c)
{
	int result = add_cpu_to_aggregates(c);

	c->tally_slot = tally_slot_for(c->cpu);
	for (u32 i = 0; !result && i < spile_script.array_count; i++)
		result = add_cpu_to_array(c, spile_script.arrays[i]);
	return result;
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

const struct spile_facility spile_storage = { create, destroy, .add_cpu = add_cpu_to_storage,
					      .count_entries = count_entries };
