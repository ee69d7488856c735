/*
 * Handlers take their locks in one order and cannot nest on a CPU, so they cannot deadlock. The
 * wait is bounded all the same, and by spins rather than time, since an emulated CPU can stall.
 */
#include "runtime/kernel/core/locks.h"

#include <linux/atomic.h>
#include <linux/processor.h>

enum {
	WRITER = -1
};

static atomic_t *holders_of(const struct spile_lock_use *use)
{
	return (atomic_t *)&use->lock->holders;
}

static bool try_take(const struct spile_lock_use *use)
{
	int holders = atomic_read(holders_of(use));

	if (use->exclusive ? holders != 0 : holders == WRITER)
		return false;
	return atomic_try_cmpxchg_acquire(holders_of(use), &holders,
					  use->exclusive ? WRITER : holders + 1);
}

static void release(const struct spile_lock_use *use)
{
	if (use->exclusive)
		atomic_set_release(holders_of(use), 0);
	else
		atomic_dec_return_release(holders_of(use));
}

bool spile_take_locks(struct spile_context *c, const struct spile_lock_use *uses)
{
	const struct spile_lock_use *use = uses;
	u64 spins = 0;

	while (use->lock) {
		if (try_take(use)) {
			use++;
		} else if (++spins <= spile_script.lock_spins) {
			cpu_relax();
		} else {
			while (use != uses)
				release(--use);
			c->pending |= SPILE_PENDING_SKIPPED;
			return false;
		}
	}
	c->locks = uses;
	c->pending |= SPILE_PENDING_LOCKS;
	return true;
}

void spile_release_locks(struct spile_context *c)
{
	for (const struct spile_lock_use *use = c->locks; use->lock; use++)
		release(use);
}
