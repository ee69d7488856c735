// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/containers/pool.h"

#include <linux/cache.h>
#include <linux/mm.h>
#include <linux/slab.h>

void spile_pool_add(struct pool *pool, void *memory, u64 count)
{
	struct pool_block *block = memory;

	*block = (struct pool_block){ .older = pool->blocks, .count = count };
	pool->blocks = block;
	WRITE_ONCE(pool->capacity, pool->capacity + count);
	llist_add(&block->arrival, &pool->arrivals);
}

void spile_pool_destroy(struct pool *pool)
{
	while (pool->blocks) {
		struct pool_block *block = pool->blocks;

		pool->blocks = block->older;
		kvfree(block);
	}
}

/* After a reset, the blocks that were opened before are opened again first. */
bool spile_pool_open_block(struct pool *pool)
{
	struct pool_block **next = pool->open ? &pool->open->next_opened : &pool->first_opened;
	struct llist_node *arrival = *next ? NULL : llist_del_first(&pool->arrivals);

	if (arrival)
		*next = container_of(arrival, struct pool_block, arrival);
	if (!*next)
		return false;
	pool->open = *next;
	pool->unused = PTR_ALIGN((char *)(pool->open + 1), SMP_CACHE_BYTES);
	pool->unused_end = pool->unused + pool->open->count * pool->item_size;
	return true;
}

void spile_pool_reset(struct pool *pool)
{
	pool->front.returned = NULL;
	pool->open = NULL;
	pool->unused = pool->unused_end = NULL;
	WRITE_ONCE(pool->front.taken, 0);
}
