/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a page that the process has mapped from a file and not yet touched. */
#pragma once

#include <linux/mm_types.h>

/* The bytes lie in one page. Interrupts must be off, and memory_lock.h says which handlers may
 * call. */
bool spile_read_untouched_page(void *to, u64 address, u32 size);
/* The same for any process, whose mmap_lock the caller holds. */
bool spile_read_cached_page(struct mm_struct *mm, void *to, u64 address, u32 size);
