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

/* Sets of a striped array's stripes. */
struct stripe_sets {
	uint64_t used[SPILE_STRIPES / 64]; /* those that have drawn an entry from the pool */
	uint64_t keeping[SPILE_STRIPES / 64]; /* those that may keep spares */
	uint64_t unlisted[SPILE_STRIPES / 64]; /* those whose `has_unlisted` is set */
};

struct array_store {
	struct pool entries;
	struct tallies tallies;
	struct texts texts;
	struct stripe_sets stripes;
	uint32_t is_latched;
	enum growth_obstacle obstacle;
	uint32_t first_bits; /* the table began with 1 << first_bits buckets */
	uint32_t table_bits; /* there is memory for 1 << table_bits buckets */
	struct spare_tally *spare_tallies[]; /* the memory for `tallies.spares` */
};

static inline bool store_is_low(const struct array_store *store)
{
	return pool_is_low(&store->entries) || pool_is_low(&store->tallies.pool) ||
	       pool_is_low(&store->tallies.nodes) || pool_is_low(&store->texts.slabs);
}

static inline bool store_is_dry(const struct array_store *store)
{
	return pool_is_dry(&store->entries) || pool_is_dry(&store->tallies.pool) ||
	       pool_is_dry(&store->tallies.nodes) || pool_is_dry(&store->texts.slabs);
}

/*
 * An array's latch is a spin lock that guards its pools and its list, for hits that do not have the
 * array to themselves. Unlike a global's lock, it is held only for one short step, within which the
 * hit waits for no lock. On false the rest of the hit has been skipped.
 */
bool spile_latch_store(struct spile_context *c, struct array_store *store);
/* The same, for a caller that can do without the latch: on false the hit goes on. */
bool spile_try_latch_store(struct spile_context *c, struct array_store *store);
/* Waits a little for a latch, or gives up as spile_latch_store() does. `spins` starts at 0. */
bool spile_wait_for_latch(struct spile_context *c, const struct array_store *store,
			  uint64_t *spins);

static inline void unlatch_store(struct array_store *store)
{
	__atomic_store_n(&store->is_latched, false, __ATOMIC_RELEASE);
}

static inline size_t array_store_size(const struct spile_array_shape *shape)
{
	return sizeof(struct array_store) +
	       (shape->aggregate ? spile_listed_cpus * sizeof(struct spare_tally *) : 0);
}

/* Gives an array its store, of array_store_size() zeroed bytes. Its pools have no items yet. */
void spile_array_init(struct spile_array *array, struct array_store *store, uint64_t seed);
/*
 * Gives the array its first 1 << bits buckets, where bits > 0. Their memory need not be zeroed. For
 * a striped array the caller instead sets `stripes`, to SPILE_STRIPES that are zeroed.
 */
void spile_array_init_table(struct spile_array *array, struct spile_entry **buckets, uint32_t bits);
/*
 * Doubles the table's memory with 1 << table_bits more buckets, which need not be zeroed. There may
 * be one caller at a time, beside any handlers.
 */
void spile_array_add_buckets(struct spile_array *array, struct spile_entry **buckets);
/* Passes each block of memory that the array was given, but for its store, to `release`. */
void spile_array_deinit(struct spile_array *array, void (*release)(const void *memory));

/* These two are for a hit that has the whole of a striped array. The entry must be in the list. */
void spile_remove_from_stripe(struct spile_array *array, struct spile_entry *entry);
void spile_clear_stripes(struct spile_context *c, struct spile_array *array);

/* Sorts a list of `count` entries stably, or raises an error if the hit has no time for that. */
void spile_sort_list(struct spile_context *c, struct spile_link *head, uint64_t count,
		     struct spile_field by, bool descending);

/* Merges one statistic over the CPUs. Returns false, with a value of 0, if there are no values. */
bool spile_summarize(const struct spile_aggregate_shape *shape, struct spile_tally *const *tallies,
		     enum spile_statistic statistic, int64_t *value);

/* Charges `work` for each entry, and ends early if the hit may do no more. */
#define for_each_entry(c, entry, array, work)                                                     \
	for ((entry) = spile_entry_after(array, &(array)->order); (entry) && spile_work(c, work); \
	     (entry) = spile_entry_after(array, &(entry)->order))
