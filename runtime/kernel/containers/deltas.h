/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Additions to numbers that many CPUs add to at once. This header is part of script.h.
 *
 * Additions commute, so a hit that only adds to a number, and does not use the result, need not see
 * the others' additions. It adds to a delta on its own CPU instead. A global that is used so is
 * "summed". Its true value is the stored one plus every CPU's delta, and the deltas are folded in
 * before anything else can look: when its lock's opening to UPDATE is revoked (locks.h), and before
 * each sleepable handler. A hit that has the lock to itself adds to the stored value.
 *
 * A number has one delta on each CPU. An array has a small cache of them on each CPU, so its memory
 * does not grow with both the keys and the CPUs. An entry's place in the cache follows its place in
 * the pool, so the first entries cannot collide. A delta that must make way is added to its entry
 * atomically, since other CPUs may be doing the same. Nothing removes an entry while it has a
 * delta.
 */
#pragma once

#include "runtime/kernel/containers/array.h"
#include "runtime/kernel/containers/locks.h"

struct spile_delta_cache {
	struct spile_delta {
		int64_t *value; /* in an entry, or NULL */
		int64_t amount;
	} deltas[SPILE_CACHED_DELTAS];
	uint64_t in_use[SPILE_CACHED_DELTAS / 64]; /* a bit for each delta that has a `value` */
};

_Static_assert(sizeof(struct spile_delta_cache) == SPILE_DELTA_CACHE_SIZE,
	       "the translator's layout");

/* A summed global. */
struct spile_sum {
	int64_t *number; /* NULL for an array */
	struct spile_global_lock *lock; /* NULL if atomic handlers do nothing but add */
	uint32_t lock_number;
	uint32_t offset; /* of its delta or its cache, in `c->deltas` */
};

/* Whether other CPUs may be adding to the global now. */
SPILE_INLINE bool spile_adds_beside_others(const struct spile_context *c,
					   const struct spile_sum *sum)
{
	return sum->lock ? c->shares[spile_slot_of(sum->lock_number)] != NULL : c->deltas != NULL;
}

/* Adds to a summed number. */
SPILE_INLINE void spile_add(struct spile_context *c, const struct spile_sum *sum, int64_t amount)
{
	if (spile_adds_beside_others(c, sum))
		*(int64_t *)(c->deltas + sum->offset) += amount;
	else
		*sum->number += amount;
}

/* Gives the place to a delta of 0 for `value`. */
void spile_replace_delta(struct spile_delta_cache *cache, uint32_t place, int64_t *value);

/* Adds to the value of an entry of a summed array, whose entries have `fields_size` bytes of
 * fields. */
SPILE_INLINE void spile_add_to_entry(struct spile_context *c, const struct spile_sum *sum,
				     uint64_t fields_size, int64_t *value, int64_t amount)
{
	if (spile_adds_beside_others(c, sum)) {
		struct spile_delta_cache *const cache = (void *)(c->deltas + sum->offset);
		const uint64_t entry_size = sizeof(struct spile_entry) + fields_size;
		const uint32_t place = (uint64_t)value / entry_size % SPILE_CACHED_DELTAS;

		if (spile_unlikely(cache->deltas[place].value != value))
			spile_replace_delta(cache, place, value);
		cache->deltas[place].amount += amount;
	} else {
		*value += amount;
	}
}

/*
 * Folds in the deltas of the globals that have this lock, which the caller must have to itself.
 * With NULL it folds in all of them, and no atomic handler may be running.
 */
void spile_fold_deltas(const struct spile_lock *lock);
