/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads from the page cache a page that a process has mapped from a file and not yet touched. */
#pragma once

#include <linux/mm_types.h>

/*
 * Reads for the current process. The bytes must lie in one page, and interrupts must be off.
 * memory_lock.h says which handlers may call this.
 */
bool spile_read_untouched_page(void *to, u64 address, u32 size);
/* Reads likewise for any process, whose mmap_lock the caller holds. */
bool spile_read_cached_page(struct mm_struct *mm, void *to, u64 address, u32 size);
