/*
 * Items of one size, for code that cannot allocate. One handler at a time takes and gives them,
 * while a thread that may sleep adds blocks of more.
 */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/llist.h>
#include <linux/types.h>

struct pool {
	struct spile_pool_front front;
	u64 low_mark; /* more are wanted once this many are taken */
	char *unused, *unused_end;
	size_t item_size;
	struct llist_head arrivals;

	/* The adding side's own. */
	u64 capacity;
	struct pool_block *blocks;
};

/* Sleeps. Adds nothing if it fails. */
int spile_pool_add(struct pool *pool, u64 count);
void spile_pool_destroy(struct pool *pool);

bool spile_pool_open_block(struct pool *pool);

static inline bool pool_is_low(const struct pool *pool)
{
	return READ_ONCE(pool->front.taken) >= READ_ONCE(pool->low_mark);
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
