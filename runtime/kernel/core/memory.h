/* Large allocations, which must fail rather than strain the machine. */
#pragma once

#include <linux/mm.h>
#include <linux/slab.h>

/* The allocators would warn, or wake the OOM killer, sooner than fail. */
static inline bool spile_can_spare(u64 size)
{
	return size >> PAGE_SHIFT <= si_mem_available() / 2;
}

static inline void *spile_allocate_gently(size_t size)
{
	if (size > INT_MAX || !spile_can_spare(size))
		return NULL;
	return kvmalloc(size, GFP_KERNEL | __GFP_NOWARN);
}
