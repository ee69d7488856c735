/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A pool hands out items of one size to handlers, which cannot allocate.
 *
 * A pool has one consumer at a time, the handler that takes and gives items, and one producer at a
 * time, which adds blocks of memory. Neither waits for the other. The blocks form a list: the
 * producer appends with a release, and the consumer follows the links with an acquire. No block
 * leaves the list before the run ends, so an item's memory stays valid after it is given back.
 */
#pragma once

#include "runtime/kernel/containers/platform.h"
#include "runtime/kernel/script.h"

/* The items follow, from the next cache line. */
struct pool_block {
	struct pool_block *next;
	uint64_t count;
};

struct pool {
	size_t item_size;

	/* The consumer writes these. The producer may read `front.taken`. */
	struct spile_pool_front front;
	struct pool_block *open; /* the block that `unused` is in, or NULL before the first */
	char *unused, *unused_end;

	/* The producer writes these. The consumer may read the marks and `first`. */
	uint64_t low_mark; /* more items are wanted once this many are taken */
	uint64_t dry_mark; /* from this many on, the need is too urgent to wait for a worker */
	uint64_t capacity; /* the items in all the blocks */
	uint64_t most_needed; /* the consumer can never use more items than this */
	uint64_t most_per_hit; /* the items that one hit may take before any more can come */
	struct pool_block *first, *last;
};

static inline size_t round_to_cache_lines(size_t size)
{
	return (size + SMP_CACHE_BYTES - 1) & ~(size_t)(SMP_CACHE_BYTES - 1);
}

/* The first address from `memory` on at which a cache line starts. */
static inline char *align_to_cache_line(void *memory)
{
	return (char *)memory + (-(size_t)memory & (SMP_CACHE_BYTES - 1));
}

/* The bytes for a block of `count` items. The caller keeps blocks too small to overflow this. */
static inline size_t pool_block_size(const struct pool *pool, uint64_t count)
{
	return count * pool->item_size + sizeof(struct pool_block) + SMP_CACHE_BYTES;
}

/* For the producer. Adds `count` items, at least one, in memory of pool_block_size(). */
void spile_pool_add(struct pool *pool, void *memory, uint64_t count);
/* Passes the memory of each block to `release`. Nothing may use the pool any more. */
void spile_pool_deinit(struct pool *pool, void (*release)(const void *memory));

/* For the consumer. Moves on to the next block, or returns false if there is none yet. */
bool spile_pool_open_block(struct pool *pool);
/* For the consumer. Takes back every item, in constant time. */
void spile_pool_reset(struct pool *pool);

/* The next three may be called from either side, and give a recent answer. */
static inline uint64_t pool_taken(const struct pool *pool)
{
	return __atomic_load_n(&pool->front.taken, __ATOMIC_RELAXED);
}

static inline bool pool_is_low(const struct pool *pool)
{
	return pool_taken(pool) >= __atomic_load_n(&pool->low_mark, __ATOMIC_RELAXED);
}

static inline bool pool_is_dry(const struct pool *pool)
{
	return pool_taken(pool) >= __atomic_load_n(&pool->dry_mark, __ATOMIC_RELAXED);
}

/* Returns an item that is not cleared, or NULL if the pool has none left. */
static inline void *pool_take(struct pool *pool)
{
	struct spile_entry *item = pool->front.returned;

	if (item) {
		pool->front.returned = item->chain;
	} else if (pool->unused != pool->unused_end || spile_pool_open_block(pool)) {
		item = (struct spile_entry *)pool->unused;
		pool->unused += pool->item_size;
	} else {
		return NULL;
	}
	__atomic_store_n(&pool->front.taken, pool->front.taken + 1, __ATOMIC_RELAXED);
	return item;
}

/* An item that is given back is linked as if it were an entry, so none may be smaller than one. */
static inline void pool_give(struct pool *pool, void *given)
{
	struct spile_entry *item = given;

	item->chain = pool->front.returned;
	pool->front.returned = item;
	__atomic_store_n(&pool->front.taken, pool->front.taken - 1, __ATOMIC_RELAXED);
}
