// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Most kernels can allocate in atomic context, and there each block comes from kmalloc(). Under
 * PREEMPT_RT, blocks are take_from_arena from one arena in powers of two, and a freed one waits in
 * the list of its size. Either way a block counts until it is really freed, since a process can
 * change its mappings far faster than grace periods pass.
 */
#include "runtime/kernel/unwind/atomic_memory.h"

#include "runtime/kernel/compat/realtime.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/compat/rcu.h"

#include <linux/log2.h>
#include <linux/rcupdate.h>

enum {
	ARENA_BITS = 24,
	MOST_BYTES = 64 << 20,
};

struct block {
	union {
		struct rcu_head rcu;
		struct block *next_free;
	};
	size_t size;
	char bytes[];
};

static DEFINE_RAW_SPINLOCK(lock);
static atomic_long_t bytes_in_use;
static char *arena;
static size_t arena_used;
static struct block *free_blocks[ARENA_BITS + 1];

static struct block *block_of(const void *bytes)
{
	return (struct block *)((const char *)bytes - offsetof(struct block, bytes));
}

int spile_atomic_memory_create(void)
{
	if (!COMPAT_SPINLOCKS_SLEEP)
		return 0;
	arena = spile_allocate_gently(BIT(ARENA_BITS));
	return arena ? 0 : -ENOMEM;
}

void spile_atomic_memory_unload(void)
{
	rcu_barrier();
	kvfree(arena);
}

static struct block *take_from_arena(size_t size)
{
	struct block **list = &free_blocks[min_t(u32, ilog2(size), ARENA_BITS)];
	struct block *block;
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	block = *list;
	if (block) {
		*list = block->next_free;
	} else if (arena && size < BIT(ARENA_BITS) - arena_used) {
		block = (struct block *)(arena + arena_used);
		arena_used += size;
	}
	raw_spin_unlock_irqrestore(&lock, flags);
	return block;
}

static struct block *allocate(size_t size)
{
	struct block *block = NULL;

	if (atomic_long_add_return(size, &bytes_in_use) <= MOST_BYTES && spile_can_spare(size))
		block = kmalloc(size, GFP_ATOMIC | __GFP_NOWARN);
	if (!block)
		atomic_long_sub(size, &bytes_in_use);
	return block;
}

void *spile_atomic_alloc(size_t size)
{
	const size_t whole = roundup_pow_of_two(sizeof(struct block) + size);
	struct block *block = COMPAT_SPINLOCKS_SLEEP ? take_from_arena(whole) : allocate(whole);

	if (!block)
		return NULL;
	block->size = whole;
	return memset(block->bytes, 0, size);
}

static void put_on_list(struct block *block)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	block->next_free = free_blocks[ilog2(block->size)];
	free_blocks[ilog2(block->size)] = block;
	raw_spin_unlock_irqrestore(&lock, flags);
}

static void release(struct rcu_head *rcu)
{
	struct block *block = container_of(rcu, struct block, rcu);

	if (COMPAT_SPINLOCKS_SLEEP) {
		put_on_list(block);
		return;
	}
	atomic_long_sub(block->size, &bytes_in_use);
	kfree(block);
}

void spile_atomic_free(void *block)
{
	release(&block_of(block)->rcu);
}

void spile_atomic_free_rcu(void *block)
{
	compat_call_rcu_soon(&block_of(block)->rcu, release);
}
