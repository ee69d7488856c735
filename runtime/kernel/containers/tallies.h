/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where the tallies of aggregates lie.
 *
 * A global aggregate has a pointer to a tally for each CPU that has state. An entry of an array
 * cannot grow when a CPU comes online, so its list of tallies has three parts:
 *
 * - A pointer for each listed CPU, which is one of those that the run started with.
 * - A pointer that stays NULL. It is the `tally_slot` of every late CPU, so the inline code needs
 *   no test of its own to send those to the slow path.
 * - The head of a chain of the late CPUs' tallies. A link is added with a release, so a late CPU
 *   finds its tally with no lock.
 *
 * No cache line holds tallies of two CPUs. A tally ends after the last statistic that the script
 * reads, and a listed CPU cuts each line that it takes into as many tallies as fit.
 */
#pragma once

#include "runtime/kernel/containers/pool.h"

/* An item of the pool, for a CPU that came online after the run had started. */
struct late_tally {
	struct late_tally *next;
	uint64_t cpu;
	int64_t words[]; /* the struct spile_tally */
};

/* The tallies of one array. */
struct tallies {
	struct pool pool;
	size_t size; /* of a tally */
	uint32_t per_item; /* how many tallies a listed CPU gets from one item of the pool */
	struct spare_tally **spares; /* by listed CPU: the free tallies in the lines that it has */
	uint32_t sketch_offset; /* within a tally, or 0 if the tallies have no sketches */
	struct pool nodes; /* of the sketches. None is given back but by a reset */
	union spile_sketch_node *retired; /* the directories of deleted entries */
};

/* CPUs with a lower number than this are listed. It is set before any array is made. */
extern uint32_t spile_listed_cpus;

static inline uint32_t tally_slot_for(uint32_t cpu)
{
	return cpu < spile_listed_cpus ? cpu : spile_listed_cpus;
}

/* The bytes of an entry's list of tallies. All zeros is an empty list. */
static inline size_t tally_list_size(void)
{
	return (spile_listed_cpus + 2) * sizeof(struct spile_tally *);
}

static inline struct late_tally **late_tallies_in(struct spile_tally *const *list)
{
	return (struct late_tally **)&list[spile_listed_cpus + 1];
}

/* The bytes of a tally that are used. The fields after those must not be touched. */
static inline size_t tally_size(const struct spile_aggregate_shape *shape)
{
	if (shape->has_sketch)
		return sizeof(struct spile_tally) +
		       shape->histogram.bucket_count * sizeof(int64_t) +
		       sizeof(struct spile_sketch);
	if (shape->histogram.bucket_count || shape->statistics & 1 << SPILE_VARIANCE ||
	    spile_sums_squares(shape))
		return sizeof(struct spile_tally) + shape->histogram.bucket_count * sizeof(int64_t);
	if (shape->statistics & (1 << SPILE_MIN | 1 << SPILE_MAX))
		return __builtin_offsetof(struct spile_tally, mean);
	if (shape->statistics & (1 << SPILE_SUM | 1 << SPILE_AVERAGE))
		return __builtin_offsetof(struct spile_tally, least);
	return __builtin_offsetof(struct spile_tally, sum);
}

/* The bytes that a global aggregate needs for each CPU. Only tally_size() of them need be zeroed.
 */
static inline size_t global_tally_room(const struct spile_aggregate_shape *shape)
{
	return tally_size(shape) +
	       (shape->has_sketch ? SPILE_MOST_SKETCH_NODES * sizeof(union spile_sketch_node) : 0);
}

/* The instructions that it takes to merge or to free one aggregate's tallies. */
static inline uint32_t work_for_tallies(void)
{
	return 30 + 30 * spile_cpu_count();
}

/* Prepares zeroed `tallies`. `spares` is zeroed memory for a pointer for each listed CPU. */
void spile_tallies_init(struct tallies *tallies, const struct spile_aggregate_shape *shape,
			struct spare_tally **spares);
/* How many items the pool needs so that the first `cpus` CPUs can each add to `entries` entries. */
uint64_t spile_tallies_needed(const struct tallies *tallies, uint64_t entries, uint32_t cpus);

/* Returns the tally that `cpu` has in an entry's list, or NULL. That CPU may call it at any time.
 */
struct spile_tally *spile_tally_in(struct spile_tally *const *list, uint32_t cpu);

/* The rest are for the pool's consumer, so there is one caller at a time. */

/* Returns an empty tally for `cpu`, or NULL if there is no room. */
struct spile_tally *spile_tally_take(struct tallies *tallies, uint32_t cpu);
/* Takes back a tally that spile_tally_take() gave for `cpu`. */
void spile_tally_give(struct tallies *tallies, struct spile_tally *tally, uint32_t cpu);
/* Puts such a tally in an entry's list, which has none for `cpu`. */
void spile_tally_attach(struct spile_tally **list, struct spile_tally *tally, uint32_t cpu);
/* Takes back all the tallies in an entry's list, which no handler may be using. */
void spile_tallies_give(struct tallies *tallies, struct spile_tally *const *list);
/* Takes back every tally, in a time that does not depend on how many there are. */
void spile_tallies_reset(struct tallies *tallies);
