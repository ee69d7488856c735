// SPDX-License-Identifier: GPL-2.0-or-later
/* Pools and tables that a producer thread adds to, while handlers use them. */
#include "testsuite/unit/containers/platform.h"

#include <glib.h>

enum {
	KEYS = 20000,
	SHARED_KEYS = 6000,
	/* A listed CPU has four sums in a line, and a late one has one. */
	LINES_OF_SUMS = LISTED_CPUS * SHARED_KEYS / 4 + (CPUS - LISTED_CPUS) * SHARED_KEYS,
	STEPPED_KEYS = 20,
	BLOCK_ITEMS = 200,
	SHORT_CHAIN = 16,
};

static const struct spile_aggregate_shape sums = { .statistics = 1 << SPILE_SUM, .in_array = true };
static struct spile_array_shape shape = {
	.name = "table",
	.key_count = 1,
	.value = { sizeof(int64_t), false },
	.size = 2 * sizeof(int64_t),
};
static struct spile_array *array;
static uint32_t requests, finished_handlers;

static struct spile_entry *find(int64_t key)
{
	return spile_find(&shape, array, &(union spile_key){ key });
}

/* Tries until the producer has caught up. */
static struct spile_entry *add(struct spile_context *c, int64_t key)
{
	struct spile_entry *entry;

	while (!(entry = spile_find_or_add(c, &shape, array, &(union spile_key){ key }))) {
		c->pending &= SPILE_PENDING_LOCKS;
		nap();
	}
	return entry;
}

static struct spile_tally *tally_for(struct spile_context *c, int64_t key)
{
	return spile_tally_for(c, &shape, array, &(union spile_key){ key });
}

CASE(pool_hands_out_each_item_once)
{
	struct spile_array *owner = create_array(&shape, 1);
	struct pool *pool = &owner->store->entries;
	g_autoptr(GHashTable) items = g_hash_table_new(NULL, NULL);
	void *item;

	check("a new pool is empty", !pool_take(pool), true);
	add_items(pool, 3);
	add_items(pool, 1);
	add_items(pool, 5);
	for (uint32_t round = 0; round < 2; round++) {
		while ((item = pool_take(pool)))
			g_hash_table_add(items, memset(item, 0, pool->item_size));
		check("items taken", (int64_t)pool_taken(pool), 9);
		check("distinct items, which a reset does not add to", g_hash_table_size(items), 9);
		spile_pool_reset(pool);
	}
	item = pool_take(pool);
	check("a block's items start on a cache line", (int64_t)item % SMP_CACHE_BYTES, 0);
	pool_give(pool, item);
	check("items taken after the return", (int64_t)pool_taken(pool), 0);
	check("a returned item is the next one", pool_take(pool) == item, true);
	destroy_array(owner);
}

CASE(table_catches_up_once_its_buckets_come)
{
	array = create_array(&shape, 1);
	add_items(&array->store->entries, 3000);
	for (int64_t key = 0; key < 3000; key++) {
		if (key == 1000) {
			check("buckets in use until then", (uint32_t)array->extent, 2);
			add_buckets(array);
		}
		*value_of(array, add(context_of(0), key)) = -key;
	}
	check("buckets in use", (uint32_t)array->extent, 3000);
	check("the chains are short", longest_chain(array) < SHORT_CHAIN, true);
	for (int64_t key = 0; key < 3000; key++)
		check("value", *value_of(array, find(key)), -key);
	destroy_array(array);
}

static void note_request(struct spile_array *low G_GNUC_UNUSED)
{
	count_one(&requests);
}

static void top_up(struct pool *pool)
{
	if (pool_is_low(pool)) {
		add_items(pool, BLOCK_ITEMS);
		__atomic_store_n(&pool->low_mark, pool->capacity - BLOCK_ITEMS / 2,
				 __ATOMIC_RELAXED);
	}
}

/* Plays storage/growth.c, and acts only when a handler has asked. */
static void produce(uint32_t handler_count)
{
	for (uint32_t served = 0; count_of(&finished_handlers) < handler_count; nap()) {
		if (served == count_of(&requests))
			continue;
		served = count_of(&requests);
		top_up(&array->store->entries);
		top_up(&array->store->tallies.pool);
		add_buckets(array);
	}
}

static void start_empty(const struct spile_aggregate_shape *aggregate)
{
	shape.aggregate = aggregate;
	array = create_array(&shape, 1);
	array->store->entries.low_mark = 0;
	if (aggregate)
		array->store->tallies.pool.low_mark = 0;
	platform.on_growth_request = note_request;
}

/* The array is deleted once on the way, so old blocks and buckets are used again. */
static void fill_or_produce(uint32_t thread)
{
	if (thread) {
		produce(1);
		return;
	}
	for (int64_t key = -KEYS / 4; key < KEYS; key++) {
		if (!key)
			spile_array_clear(context_of(0), array);
		*value_of(array, add(context_of(0), key)) = 3 * key;
	}
	count_one(&finished_handlers);
}

CASE(array_grows_beside_its_handler)
{
	start_empty(NULL);
	run_threads(2, fill_or_produce);
	check("entries", (int64_t)array->entries->taken, KEYS);
	check("a key from before the deletion is gone", !find(-1), true);
	for (int64_t key = 0; key < KEYS; key++)
		check("value", *value_of(array, find(key)), 3 * key);
	check("the table grew", (uint32_t)array->extent > KEYS / 4, true);
	check("room was added only on demand",
	      array->store->entries.capacity <= KEYS + 2 * BLOCK_ITEMS, true);
	destroy_array(array);
}

/* Such a lookup may miss its key. */
static void look_up_without_lock(int64_t key)
{
	const struct spile_entry *entry = find(key);

	if (entry)
		check("the key that a lookup finds", *(const int64_t *)spile_field_at(entry, 0),
		      key);
}

/*
 * Every CPU adds every key, so they race for each. After each new key a CPU looks up others,
 * with no lock, while the others split the chains.
 */
static void accumulate_or_produce(uint32_t cpu)
{
	if (cpu == CPUS) {
		produce(CPUS);
		return;
	}

	struct spile_context *c = context_of(cpu);

	for (int64_t key = 0; key < SHARED_KEYS; key++) {
		struct spile_tally *tally;

		while (!(tally = tally_for(c, key))) {
			end_hit(c);
			nap();
		}
		spile_accumulate(&sums, tally, key);
		for (uint32_t i = 0; i < 4; i++)
			look_up_without_lock(random_below(SHARED_KEYS));
	}
	count_one(&finished_handlers);
}

CASE(cpus_add_the_same_keys_to_a_growing_array_of_aggregates)
{
	struct spile_context *c = context_of(0);

	start_empty(&sums);
	run_threads(CPUS + 1, accumulate_or_produce);
	check("entries", (int64_t)array->entries->taken, SHARED_KEYS);
	check("lines of tallies", (int64_t)pool_taken(&array->store->tallies.pool), LINES_OF_SUMS);
	for (int64_t key = 0; key < SHARED_KEYS; key++) {
		struct spile_tally *const *tallies = spile_tallies_of(&shape, find(key));

		check("@count", spile_extract(c, &sums, tallies, SPILE_COUNT), CPUS);
		check("@sum", spile_extract(c, &sums, tallies, SPILE_SUM), CPUS * key);
	}

	spile_array_rank(c, array, SPILE_SUM);
	spile_array_sort(c, array, shape.value, true, 1);
	check("the largest sum sorts first",
	      spile_entry_after(array, &array->order) == find(SHARED_KEYS - 1), true);
	spile_remove(&shape, array, &(union spile_key){ 0 });
	check("lines after one key is deleted", (int64_t)pool_taken(&array->store->tallies.pool),
	      LINES_OF_SUMS - (CPUS - LISTED_CPUS));
	destroy_array(array);
}

static uint32_t writes_until_halt, halted, inspected;

static void count_down_to_halt(void)
{
	if (writes_until_halt--) {
		interrupt_next_write(count_down_to_halt);
		return;
	}
	count_one(&halted);
	while (!count_of(&inspected))
		nap();
}

/* The second thread takes no lock, so only the lookup's own loads order it after the first. */
static void split_or_inspect(uint32_t thread)
{
	if (thread) {
		while (!count_of(&halted) && !count_of(&finished_handlers))
			nap();
		/* Missing keys go first: finding an entry would order all later lookups. */
		for (int64_t key = STEPPED_KEYS; key >= 0; key--)
			look_up_without_lock(key);
		count_one(&inspected);
		return;
	}
	interrupt_next_write(count_down_to_halt);
	for (int64_t key = 0; key < STEPPED_KEYS; key++) {
		add_items(&array->store->entries, 1);
		add_buckets(array);
		add(context_of(0), key);
	}
	count_one(&finished_handlers);
}

/* Each round fills a new array, and halts the writer one atomic write later than the last did. */
CASE(lookup_is_sound_between_any_two_writes_of_a_split)
{
	for (uint32_t round = 0; !round || halted; round++) {
		array = create_array(&shape, 1);
		writes_until_halt = round;
		halted = inspected = finished_handlers = 0;
		run_threads(2, split_or_inspect);
		check("buckets in use", (uint32_t)array->extent, STEPPED_KEYS);
		for (int64_t key = 0; key < STEPPED_KEYS; key++)
			check("the key is found in the end", !!find(key), true);
		destroy_array(array);
	}
}

CASE(failed_add_leaves_no_aggregate_without_values)
{
	struct spile_context *c = context_of(CPUS - 1);

	start_empty(&sums);
	add_items(&array->store->tallies.pool, 1);
	check("the add fails with no entry to take", !tally_for(c, 7), true);
	check("it raises an error", end_hit(c), SPILE_PENDING_ERROR);
	check("tallies that it keeps", (int64_t)pool_taken(&array->store->tallies.pool), 0);

	add_items(&array->store->entries, 2);
	check("the one tally is free for another key", !!tally_for(c, 1), true);
	check("the add fails with no tally to take", !tally_for(c, 7), true);
	check("it raises an error", end_hit(c), SPILE_PENDING_ERROR);
	check("it leaves no entry", !find(7), true);

	array->store->is_latched = true;
	check("the add fails behind a stalled CPU", !tally_for(c, 7), true);
	check("the rest of the hit is skipped", end_hit(c),
	      SPILE_PENDING_SKIPPED | SPILE_PENDING_UNCATCHABLE);
	destroy_array(array);
}
