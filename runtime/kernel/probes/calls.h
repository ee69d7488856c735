/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Bytes kept for each call in progress, by thread, frame and function. A call can be abandoned
 * unseen, by longjmp or by death, so nothing must ever be given back: the oldest makes way.
 */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/atomic.h>
#include <linux/types.h>

enum {
	CALLS_PER_SET = 8
};

struct call_key {
	u64 frame, function;
	pid_t thread;
};

struct call {
	struct call_key key;
	bool is_held;
	u64 age; /* 0 once it has returned */
	char bytes[];
};

struct call_store {
	char *calls;
	atomic_t *locks; /* by set */
	u32 set_bits;
	u32 call_size;
};

/* It has room for what any of the group's probes keeps. It may be destroyed even if this failed. */
int spile_calls_create(struct call_store *store, const struct spile_probe_group *group);
void spile_calls_destroy(struct call_store *store);

/* Both hold the call until spile_call_release(). Both give NULL if its set stays locked, and the
 * first if all the set's calls are held. Then the call is not found at its return, which is a miss.
 */
struct call *spile_call_enter(const struct call_store *store, struct call_key key);
struct call *spile_call_find(const struct call_store *store, struct call_key key);

static inline void spile_call_release(struct call *call)
{
	smp_store_release(&call->is_held, false);
}
