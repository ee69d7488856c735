/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a USDT mark's semaphore lies among a file's segments, and so who can raise it. */
#pragma once

#include "lib/elf/marks.h"

struct semaphore_plan {
	/* Why it cannot be raised, or NULL. If there is a reason, the rest is not set. */
	const char *problem;
	/*
	 * A byte that the file holds, by its address and its offset. That is the semaphore's first,
	 * or for a semaphore in .bss the last of its segment that is in the file.
	 */
	uint64_t data_address, data_offset;
	bool is_left_to_kernel; /* the kernel's reference counter for uprobes gets it right */
};

/* `mark` has a semaphore, and `all` are the marks of its binary. */
struct semaphore_plan plan_semaphore(struct binary *binary, mark_list all, const struct mark *mark);
