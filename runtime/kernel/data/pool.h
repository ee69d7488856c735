/*
 * Items of one size, for code that cannot allocate. One handler at a time takes and gives them,
 * while a thread that may sleep adds blocks of more.
 */
#pragma once

#include <linux/llist.h>
#include <linux/types.h>

/* An item that is given back keeps its first two words, so a loop can step off a removed entry. */
struct pool_item {
	void *kept[2];
	struct pool_item *next;
};

struct pool {
	u64 taken;
	u64 low_mark; /* more are wanted once this many are taken */
	struct pool_item *returned;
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
	return READ_ONCE(pool->taken) >= READ_ONCE(pool->low_mark);
}

/* Returns NULL if there is none. The item is not cleared. */
static inline void *pool_take(struct pool *pool)
{
	struct pool_item *item = pool->returned;

	if (item) {
		pool->returned = item->next;
	} else if (pool->unused != pool->unused_end || spile_pool_open_block(pool)) {
		item = (struct pool_item *)pool->unused;
		pool->unused += pool->item_size;
	} else {
		return NULL;
	}
	WRITE_ONCE(pool->taken, pool->taken + 1);
	return item;
}

static inline void pool_give(struct pool *pool, void *given)
{
	struct pool_item *item = given;

	item->next = pool->returned;
	pool->returned = item;
	WRITE_ONCE(pool->taken, pool->taken - 1);
}
