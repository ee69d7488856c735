/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Taking a page of another process, whose mmap_lock the caller holds. */
#pragma once

#include "kernel_features.h"

#include <linux/mm.h>

/* Without FOLL_NOFAULT, the kernel may start to read the page, though it does not wait for it. */
#ifdef SPILE_HAS_gup_no_fault
#define COMPAT_ONLY_IF_PRESENT FOLL_NOFAULT
#else
#define COMPAT_ONLY_IF_PRESENT FOLL_NOWAIT
#endif

/* Returns the page with a reference, which the caller puts, or NULL if there is none. */
static inline struct page *compat_get_remote_page(struct mm_struct *memory, u64 address, u32 flags)
{
	struct page *page;
#ifdef SPILE_HAS_gup_remote_without_areas
	const long count = get_user_pages_remote(memory, address, 1, flags, &page, NULL);
#else
	const long count = get_user_pages_remote(memory, address, 1, flags, &page, NULL, NULL);
#endif

	return count == 1 ? page : NULL;
}
