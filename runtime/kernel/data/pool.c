#include "runtime/kernel/data/pool.h"

#include "runtime/kernel/core/memory.h"

#include <linux/cache.h>
#include <linux/slab.h>

struct pool_block {
	struct llist_node arrival;
	struct pool_block *older;
	size_t size;
};

int spile_pool_add(struct pool *pool, u64 count)
{
	const size_t size = array_size(count, pool->item_size);
	struct pool_block *block =
		spile_allocate_gently(size_add(size, sizeof(*block) + SMP_CACHE_BYTES));

	if (!block)
		return -ENOMEM;
	block->size = size;
	block->older = pool->blocks;
	pool->blocks = block;
	pool->capacity += count;
	llist_add(&block->arrival, &pool->arrivals);
	return 0;
}

void spile_pool_destroy(struct pool *pool)
{
	while (pool->blocks) {
		struct pool_block *block = pool->blocks;

		pool->blocks = block->older;
		kvfree(block);
	}
}

bool spile_pool_open_block(struct pool *pool)
{
	struct llist_node *arrival = llist_del_first(&pool->arrivals);
	struct pool_block *block;

	if (!arrival)
		return false;
	block = container_of(arrival, struct pool_block, arrival);
	pool->unused = PTR_ALIGN((char *)(block + 1), SMP_CACHE_BYTES);
	pool->unused_end = pool->unused + block->size;
	return true;
}
