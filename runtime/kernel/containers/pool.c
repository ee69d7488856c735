// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/containers/pool.h"

void spile_pool_add(struct pool *pool, void *memory, uint64_t count)
{
	struct pool_block *block = memory;

	*block = (struct pool_block){ .count = count };
	__atomic_store_n(pool->last ? &pool->last->next : &pool->first, block, __ATOMIC_RELEASE);
	pool->last = block;
	__atomic_store_n(&pool->capacity, pool->capacity + count, __ATOMIC_RELAXED);
}

void spile_pool_deinit(struct pool *pool, void (*release)(const void *memory))
{
	while (pool->first) {
		struct pool_block *block = pool->first;

		pool->first = block->next;
		release(block);
	}
}

bool spile_pool_open_block(struct pool *pool)
{
	struct pool_block *next =
		__atomic_load_n(pool->open ? &pool->open->next : &pool->first, __ATOMIC_ACQUIRE);

	if (!next)
		return false;
	pool->open = next;
	pool->unused = align_to_cache_line(next + 1);
	pool->unused_end = pool->unused + next->count * pool->item_size;
	return true;
}

void spile_pool_reset(struct pool *pool)
{
	pool->front.returned = NULL;
	pool->open = NULL;
	pool->unused = pool->unused_end = NULL;
	__atomic_store_n(&pool->front.taken, 0, __ATOMIC_RELAXED);
}
