/* The memory behind arrays and aggregates, and what their files share. */
#pragma once

#include "runtime/kernel/data/pool.h"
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

static inline void yield_now_and_then(const struct spile_context *c, u32 *steps)
{
	if (!(++*steps % 4096) && c->probe->context == SPILE_IN_SLEEPABLE)
		cond_resched();
}

#define for_each_entry(c, entry, array)                                                        \
	for (u32 steps_ = 0;                                                                   \
	     ((entry) = spile_entry_after(array, steps_ ? &(entry)->order : &(array)->order)); \
	     yield_now_and_then(c, &steps_))

int spile_aggregate_create(struct spile_aggregate *aggregate);
/* Returns false, with a value of 0, for one that is empty. */
bool spile_summarize(const struct spile_aggregate_shape *shape, struct spile_tally *const *tallies,
		     enum spile_statistic statistic, s64 *value);
