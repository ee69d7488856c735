/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory behind arrays and aggregates, and what their files share. */
#pragma once

#include "runtime/kernel/containers/pool.h"
#include "runtime/kernel/script.h"

#include <linux/atomic.h>
#include <linux/cache.h>
#include <linux/cpumask.h>
#include <linux/sched.h>

enum growth_obstacle {
	OBSTACLE_NONE,
	OBSTACLE_BUDGET,
	OBSTACLE_MEMORY
};

struct array_store {
	struct pool entries, tallies;
	atomic_t adding;
	enum growth_obstacle obstacle;
	u32 first_bits,
		table_bits; /* there were 1 << first_bits buckets at load, and are so many now */
};

/* A tally has its cache lines to itself. */
static inline size_t tally_size(const struct spile_aggregate_shape *shape)
{
	return ALIGN(sizeof(struct spile_tally) + shape->histogram.bucket_count * sizeof(s64),
		     SMP_CACHE_BYTES);
}

/* It ends early if the hit may do no more work. */
#define for_each_entry(c, entry, array, work)                                                     \
	for ((entry) = spile_entry_after(array, &(array)->order); (entry) && spile_work(c, work); \
	     (entry) = spile_entry_after(array, &(entry)->order))

/* To merge or to free an aggregate's tallies. */
static inline u32 work_for_tallies(void)
{
	return 30 + 30 * nr_cpu_ids;
}

int spile_aggregate_create(struct spile_aggregate *aggregate);
/* Returns false, with a value of 0, for one that is empty. */
bool spile_summarize(const struct spile_aggregate_shape *shape, struct spile_tally *const *tallies,
		     enum spile_statistic statistic, s64 *value);
