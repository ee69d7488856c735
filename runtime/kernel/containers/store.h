/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The side of arrays and aggregates that generated C does not see: how they are given their memory,
 * and what this folder's files share. The caller allocates and frees, as storage/ does in a module.
 */
#pragma once

#include "runtime/kernel/containers/tallies.h"
#include "runtime/kernel/containers/texts.h"

/* Why an array last failed to grow. */
enum growth_obstacle {
	OBSTACLE_NONE,
	OBSTACLE_BUDGET,
	OBSTACLE_MEMORY
};

struct array_store {
	struct pool entries;
	struct tallies tallies;
	struct texts texts;
	uint32_t adding; /* a spin lock, under which <<< adds an entry or a tally */
	enum growth_obstacle obstacle;
	uint32_t first_bits; /* the table began with 1 << first_bits buckets */
	uint32_t table_bits; /* there is memory for 1 << table_bits buckets */
	struct spare_tally *spare_tallies[]; /* the memory for `tallies.spares` */
};

static inline bool store_is_low(const struct array_store *store)
{
	return pool_is_low(&store->entries) || pool_is_low(&store->tallies.pool) ||
	       pool_is_low(&store->texts.slabs);
}

static inline bool store_is_dry(const struct array_store *store)
{
	return pool_is_dry(&store->entries) || pool_is_dry(&store->tallies.pool) ||
	       pool_is_dry(&store->texts.slabs);
}

static inline size_t array_store_size(const struct spile_array_shape *shape)
{
	return sizeof(struct array_store) +
	       (shape->aggregate ? spile_listed_cpus * sizeof(struct spare_tally *) : 0);
}

/* Gives an array its store, of array_store_size() zeroed bytes. Its pools have no items yet. */
void spile_array_init(struct spile_array *array, struct array_store *store, uint64_t seed);
/* Gives the array its first 1 << bits buckets, where bits > 0. Their memory need not be zeroed. */
void spile_array_init_table(struct spile_array *array, struct spile_entry **buckets, uint32_t bits);
/*
 * Doubles the table's memory with 1 << table_bits more buckets, which need not be zeroed. There may
 * be one caller at a time, beside any handlers.
 */
void spile_array_add_buckets(struct spile_array *array, struct spile_entry **buckets);
/* Passes each block of memory that the array was given, but for its store, to `release`. */
void spile_array_deinit(struct spile_array *array, void (*release)(const void *memory));

/* Merges one statistic over the CPUs. Returns false, with a value of 0, if there are no values. */
bool spile_summarize(const struct spile_aggregate_shape *shape, struct spile_tally *const *tallies,
		     enum spile_statistic statistic, int64_t *value);

/* Charges `work` for each entry, and ends early if the hit may do no more. */
#define for_each_entry(c, entry, array, work)                                                     \
	for ((entry) = spile_entry_after(array, &(array)->order); (entry) && spile_work(c, work); \
	     (entry) = spile_entry_after(array, &(entry)->order))
