/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Items of one size, for code that cannot allocate. One handler at a time takes and gives them,
 * while growth.c adds blocks of more.
 */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/cache.h>
#include <linux/llist.h>
#include <linux/overflow.h>
#include <linux/types.h>

struct pool_block {
	struct llist_node arrival;
	struct pool_block *older; /* among all the pool's blocks */
	struct pool_block *next_opened;
	u64 count;
};

struct pool {
	struct spile_pool_front front;
	u64 low_mark; /* more are wanted once this many are taken */
	u64 dry_mark; /* and from this many on, they cannot wait for a worker */
	char *unused, *unused_end;
	size_t item_size;
	struct pool_block *first_opened;
	struct pool_block *open; /* which `unused` is in, or NULL before the first */
	struct llist_head arrivals;

	/* The adding side's own. */
	u64 capacity;
	struct pool_block *blocks;
};

static inline size_t pool_block_size(const struct pool *pool, u64 count)
{
	return size_add(array_size(count, pool->item_size),
			sizeof(struct pool_block) + SMP_CACHE_BYTES);
}

/* The pool takes over memory of pool_block_size(), which kvfree() can free. One caller at a time.
 */
void spile_pool_add(struct pool *pool, void *memory, u64 count);
void spile_pool_destroy(struct pool *pool);

bool spile_pool_open_block(struct pool *pool);
/* Takes back every item, in constant time. */
void spile_pool_reset(struct pool *pool);

static inline bool pool_is_low(const struct pool *pool)
{
	return READ_ONCE(pool->front.taken) >= READ_ONCE(pool->low_mark);
}

static inline bool pool_is_dry(const struct pool *pool)
{
	return READ_ONCE(pool->front.taken) >= READ_ONCE(pool->dry_mark);
}

/* Returns NULL if there is none. The item is not cleared. */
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
	WRITE_ONCE(pool->front.taken, pool->front.taken + 1);
	return item;
}

static inline void pool_give(struct pool *pool, void *given)
{
	struct spile_entry *item = given;

	item->chain = pool->front.returned;
	pool->front.returned = item;
	WRITE_ONCE(pool->front.taken, pool->front.taken - 1);
}
