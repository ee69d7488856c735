// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/core/memory.h"

#include <linux/atomic.h>
#include <linux/topology.h>

enum {
	MARGINS_IN_THE_MACHINE = 16
};

static atomic64_t claimed;

/*
 * No request may take half of what is available. So that many small ones cannot take it all, a run
 * also leaves as much as it has claimed, up to a sixteenth of the machine. A small run can thus
 * still trace a machine that is short of memory.
 */
bool spile_can_spare(u64 size)
{
	const u64 available = (u64)si_mem_available() << PAGE_SHIFT;
	const u64 margin = min_t(u64, atomic64_read(&claimed) + size,
				 ((u64)totalram_pages() << PAGE_SHIFT) / MARGINS_IN_THE_MACHINE);

	return size <= available / 2 && available - size >= margin;
}

bool spile_claim_memory(u64 size)
{
	if (!spile_can_spare(size))
		return false;
	atomic64_add(size, &claimed);
	return true;
}

u64 spile_claimed_memory(void)
{
	return atomic64_read(&claimed);
}

static void *allocate(size_t size, gfp_t flags, int node)
{
	if (size > INT_MAX || !spile_claim_memory(size))
		return NULL;
	return kvmalloc_node(size, GFP_KERNEL | __GFP_NOWARN | flags, node);
}

void *spile_allocate_gently(size_t size)
{
	return allocate(size, 0, NUMA_NO_NODE);
}

void *spile_allocate_zeroed(size_t count, size_t size)
{
	return allocate(array_size(count, size), __GFP_ZERO, NUMA_NO_NODE);
}

void *spile_allocate_zeroed_near(u32 cpu, size_t size)
{
	return allocate(size, __GFP_ZERO, cpu_to_node(cpu));
}
