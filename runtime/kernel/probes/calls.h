/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A store of bytes for each call in progress, such as the values of @entry, keyed by thread, frame
 * and function.
 *
 * A call can be abandoned unseen, by longjmp() or by the thread's death, so the store cannot rely
 * on entries being freed. It is a set-associative cache, in which a new call evicts the oldest of
 * its set.
 */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/atomic.h>
#include <linux/cache.h>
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
	bool is_held; /* a handler is using it, so it cannot be evicted */
	u64 age; /* higher for a later call, and 0 once it has returned */
	char bytes[];
};

/* Threads mostly have different sets, whose locks must then share no cache line. */
struct set_lock {
	atomic_t bits;
} ____cacheline_aligned;

struct call_store {
	char *calls;
	struct set_lock *locks; /* by set */
	u32 set_bits;
	u32 call_size;
};

/*
 * Makes a store with room for what any of the group's probes keeps. Destroy it even if this fails.
 */
int spile_calls_create(struct call_store *store, const struct spile_probe_group *group);
void spile_calls_destroy(struct call_store *store);

/*
 * These add a call and find one. The call is held until spile_call_release(). Both return NULL if
 * the set stays locked, and adding also if every call of the set is held. A call that was not added
 * is not found at its return, which counts as a miss.
 */
struct call *spile_call_enter(const struct call_store *store, struct call_key key);
struct call *spile_call_find(const struct call_store *store, struct call_key key);

static inline void spile_call_release(struct call *call)
{
	smp_store_release(&call->is_held, false);
}
