/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The dynamic loader's list of the files that it has loaded, in a process's own memory. */
#pragma once

#include "runtime/kernel/core/addresses.h"
#include "runtime/kernel/memory/user_memory.h"

enum {
	/* The process can write anything in its lists, so each walk ends after this many steps. */
	MOST_LINKS = 10000
};

/* The public start of a struct link_map, as in <link.h>. */
struct link_map {
	u64 l_addr, l_name, l_ld, l_next, l_prev;
};

/* Reads user memory, and charges for that. If it returns false, an error has been raised. */
static inline bool fetch_from_user(struct spile_context *c, void *to, u64 address, u32 size)
{
	if (spile_unwinding(c) || !spile_work(c, size))
		return false;
	if (spile_read_user(c, to, address, size))
		return true;
	spile_fail_to_read(c, address);
	return false;
}
