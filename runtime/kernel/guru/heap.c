// SPDX-License-Identifier: GPL-2.0-or-later
/* The memory that embedded C allocates. Each block is listed, so that none outlasts the run. */
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/guru/support.h"

#include <linux/list.h>
#include <linux/overflow.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

struct block {
	struct list_head link;
	char data[] __aligned(ARCH_KMALLOC_MINALIGN);
};

static LIST_HEAD(blocks);
static DEFINE_RAW_SPINLOCK(blocks_lock);

void *spile_guru_allocate(uint64_t size, uint32_t gfp_flags)
{
	struct block *block = kmalloc(struct_size(block, data, size), (__force gfp_t)gfp_flags);
	unsigned long flags;

	if (!block)
		return NULL;
	raw_spin_lock_irqsave(&blocks_lock, flags);
	list_add(&block->link, &blocks);
	raw_spin_unlock_irqrestore(&blocks_lock, flags);
	return block->data;
}

void spile_guru_free(void *data)
{
	struct block *block = data - offsetof(struct block, data);
	unsigned long flags;

	if (!data)
		return;
	raw_spin_lock_irqsave(&blocks_lock, flags);
	list_del(&block->link);
	raw_spin_unlock_irqrestore(&blocks_lock, flags);
	kfree(block);
}

static void free_all(void)
{
	while (!list_empty(&blocks))
		spile_guru_free(list_first_entry(&blocks, struct block, link)->data);
}

const struct spile_facility spile_guru_heap = { .destroy = free_all };
