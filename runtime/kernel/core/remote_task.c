// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The remote process may be anyone's, and may have mapped a file from a file system that never
 * answers. So a read waits only a little for the process's mmap_lock, and never faults in a file's
 * page, though it takes one from the page cache. It waits only for swap.
 */
#include "runtime/kernel/core/remote_task.h"

#include "runtime/kernel/compat/remote_pages.h"
#include "runtime/kernel/memory/page_cache.h"

#include <linux/delay.h>

enum {
	LOCK_TRIES = 10
};

struct remote_task spile_remote __read_mostly;

/* After one failure nothing more is read from this task, so that no handler waits at each word. */
static bool lock_memory(void)
{
	for (u32 i = 0; !spile_remote.is_locked_out && i < LOCK_TRIES; i++, msleep(1))
		if (mmap_read_trylock(spile_remote.memory))
			return true;
	spile_remote.is_locked_out = true;
	return false;
}

static bool read_in_page(struct mm_struct *memory, void *to, u64 address, u32 size)
{
	const struct vm_area_struct *area = find_vma(memory, address);
	struct page *page;
	bool is_read;

	if (!area || address < area->vm_start)
		return false;
	page = compat_get_remote_page(memory, address, area->vm_file ? COMPAT_ONLY_IF_PRESENT : 0);
	if (page) {
		is_read = !copy_from_kernel_nofault(
			to, page_address(page) + offset_in_page(address), size);
		put_page(page);
		return is_read;
	}
	local_irq_disable();
	is_read = spile_read_cached_page(memory, to, address, size);
	local_irq_enable();
	return is_read;
}

bool spile_read_remote(void *to, u64 address, u32 size)
{
	bool is_read = true;

	if (!spile_remote.memory || !lock_memory())
		return false;
	for (u32 done = 0, part; is_read && done < size; done += part) {
		part = min_t(u32, size - done, PAGE_SIZE - offset_in_page(address + done));
		is_read = read_in_page(spile_remote.memory, to + done, address + done, part);
	}
	mmap_read_unlock(spile_remote.memory);
	return is_read;
}
