// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/probes/calls.h"

#include "runtime/kernel/core/memory.h"

#include <linux/hash.h>
#include <linux/preempt.h>
#include <linux/processor.h>
#include <linux/slab.h>

enum {
	SET_BITS = 11,
	MOST_SPINS = 1 << 18,
};

/* The bits of a set's lock. */
enum {
	LOCKED = 1,
	/*
	 * A thread gave up waiting for the lock. An earlier call of its own could now be taken for
	 * the one that it failed to add, so the next holder empties the set.
	 */
	STALE = 2,
};

int spile_calls_create(struct call_store *store, const struct spile_probe_group *group)
{
	for (u32 i = 0; i < group->count; i++)
		store->call_size = max_t(u32, store->call_size,
					 sizeof(struct call) + group->probes[i].saved_size);
	store->set_bits = SET_BITS;
	store->locks = spile_allocate_zeroed(BIT(SET_BITS), sizeof(*store->locks));
	store->calls = spile_allocate_zeroed(CALLS_PER_SET << SET_BITS, store->call_size);
	return store->locks && store->calls ? 0 : -ENOMEM;
}

void spile_calls_destroy(struct call_store *store)
{
	kvfree(store->calls);
	kvfree(store->locks);
}

static bool has_key(const struct call *call, struct call_key key)
{
	return call->key.frame == key.frame && call->key.function == key.function &&
	       call->key.thread == key.thread;
}

/*
 * Holds the call with that key. If there is none and `enters` is set, it takes the oldest free way.
 */
static struct call *choose(char *set, u32 call_size, struct call_key key, bool enters)
{
	struct call *chosen = NULL;
	u64 youngest = 0;

	for (u32 i = 0; i < CALLS_PER_SET; i++) {
		struct call *call = (struct call *)(set + i * call_size);

		youngest = max(youngest, call->age);
		if (has_key(call, key) ||
		    (enters && !smp_load_acquire(&call->is_held) &&
		     (!chosen || (!has_key(chosen, key) && call->age < chosen->age))))
			chosen = call;
	}
	if (chosen && enters)
		*chosen = (struct call){ key, .age = youngest + 1 };
	if (chosen)
		chosen->is_held = true;
	return chosen;
}

/* Returns the lock's bits as they were, with LOCKED among them if the wait timed out. */
static int lock_set(atomic_t *lock)
{
	int bits = atomic_fetch_or_acquire(LOCKED, lock);

	for (u32 spins = 0; bits & LOCKED && spins < MOST_SPINS; spins++) {
		cpu_relax();
		if (!(atomic_read(lock) & LOCKED))
			bits = atomic_fetch_or_acquire(LOCKED, lock);
	}
	return bits;
}

static void forget_all(char *set, u32 call_size)
{
	for (u32 i = 0; i < CALLS_PER_SET; i++)
		((struct call *)(set + i * call_size))->key.frame = 0;
}

/*
 * A store is used either only by handlers or only outside them, so nothing that wants a set's lock
 * interrupts its holder. The wait is still bounded, since the holder's virtual CPU can stall.
 */
static struct call *hold(const struct call_store *store, struct call_key key, bool enters)
{
	const u32 number =
		hash_64(hash_64(key.frame + key.function, 32) + key.thread, store->set_bits);
	char *set = store->calls + (size_t)number * CALLS_PER_SET * store->call_size;
	atomic_t *lock = &store->locks[number].bits;
	struct call *call = NULL;
	int bits;

	preempt_disable();
	bits = lock_set(lock);
	if (bits & LOCKED) {
		atomic_or(STALE, lock);
	} else {
		if (bits & STALE) {
			atomic_andnot(STALE, lock);
			forget_all(set, store->call_size);
		}
		call = choose(set, store->call_size, key, enters);
		atomic_fetch_andnot_release(LOCKED, lock);
	}
	preempt_enable();
	return call;
}

struct call *spile_call_enter(const struct call_store *store, struct call_key key)
{
	return hold(store, key, true);
}

struct call *spile_call_find(const struct call_store *store, struct call_key key)
{
	return hold(store, key, false);
}
