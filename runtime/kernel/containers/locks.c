// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Handlers take their locks in one order and cannot nest on a CPU, so they cannot deadlock. The
 * wait is bounded all the same, and by spins rather than time, since an emulated CPU can stall.
 * Only a wait for a long hit is longer, and is made with pauses: see long_hit.c.
 */
#include "runtime/kernel/containers/locks.h"

#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/long_hit.h"

#include <linux/atomic.h>
#include <linux/processor.h>

static atomic_t *holders_of(const struct spile_lock_use *use)
{
	return (atomic_t *)&use->lock->holders;
}

static bool try_take(struct spile_context *c, const struct spile_lock_use *use)
{
	int holders = atomic_read(holders_of(use));

	if (use->mode == SPILE_LOCK_SHARED)
		return holders != SPILE_WRITER &&
		       atomic_try_cmpxchg(holders_of(use), &holders, holders + 1);
	if (holders)
		return false;
	if (use->mode != SPILE_LOCK_THIS_CPU)
		return atomic_try_cmpxchg(holders_of(use), &holders, SPILE_WRITER);

	/* Pairs with the cmpxchg above: of this side and a reader, at least one sees the other. */
	smp_store_mb(c->accumulating[use->aggregate_lock], true);
	if (!atomic_read_acquire(holders_of(use)))
		return true;
	WRITE_ONCE(c->accumulating[use->aggregate_lock], false);
	return false;
}

static void release(struct spile_context *c, const struct spile_lock_use *use)
{
	if (use->mode == SPILE_LOCK_THIS_CPU)
		smp_store_release(&c->accumulating[use->aggregate_lock], false);
	else if (use->mode == SPILE_LOCK_SHARED)
		atomic_dec_return_release(holders_of(use));
	else
		atomic_set_release(holders_of(use), 0);
}

static bool spin(struct spile_context *c, u64 *spins)
{
	if (*spins >= EAGER_SPINS && spile_long_hit_holds_locks() && spile_can_pause(c))
		return false;
	return spin_within(spins, spile_script.lock_spins);
}

static bool wait_for_other_cpus(struct spile_context *c, const struct spile_lock_use *use,
				u64 *spins)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		const u32 *held = per_cpu_ptr(spile_atomic_states, cpu)->context.accumulating;

		while (smp_load_acquire(&held[use->aggregate_lock]))
			if (!spin(c, spins))
				return false;
	}
	return true;
}

static bool take(struct spile_context *c, const struct spile_lock_use *use, u64 *spins)
{
	while (!try_take(c, use))
		if (!spin(c, spins))
			return false;
	if (use->mode != SPILE_LOCK_ALL_CPUS || wait_for_other_cpus(c, use, spins))
		return true;
	release(c, use);
	return false;
}

static bool take_all(struct spile_context *c, const struct spile_lock_use *uses, u64 *spins)
{
	for (const struct spile_lock_use *use = uses; use->lock; use++) {
		if (!take(c, use, spins)) {
			while (use != uses)
				release(c, --use);
			return false;
		}
	}
	return true;
}

/* The paused hit cannot go on until this one has ended, so no wait would help. */
static noinline bool conflicts_with(const struct spile_context *paused,
				    const struct spile_lock_use *uses)
{
	if (!(paused->pending & SPILE_PENDING_LOCKS))
		return false;
	for (const struct spile_lock_use *held = paused->locks; held->lock; held++)
		for (const struct spile_lock_use *use = uses; use->lock; use++)
			if (use->lock == held->lock &&
			    (use->mode != SPILE_LOCK_SHARED || held->mode != SPILE_LOCK_SHARED))
				return true;
	return false;
}

bool spile_take_locks(struct spile_context *c, const struct spile_lock_use *uses)
{
	const struct spile_context *paused = handler_state_of(c)->paused;

	if (likely(!paused) || !conflicts_with(paused, uses)) {
		u64 spins;

		do {
			spins = 0;
			if (take_all(c, uses, &spins)) {
				c->locks = uses;
				c->pending |= SPILE_PENDING_LOCKS;
				return true;
			}
		} while (spins <= spile_script.lock_spins && spile_pause_to_wait(c));
	}
	c->pending |= SPILE_PENDING_SKIPPED;
	return false;
}

bool spile_locks_await_long_hit(const struct spile_lock_use *uses)
{
	if (!uses || !spile_long_hit_holds_locks())
		return false;
	for (const struct spile_lock_use *use = uses; use->lock; use++) {
		const int holders = atomic_read(holders_of(use));

		if (use->mode == SPILE_LOCK_SHARED ? holders == SPILE_WRITER : holders)
			return true;
	}
	return false;
}

void spile_release_locks(struct spile_context *c)
{
	for (const struct spile_lock_use *use = c->locks; use->lock; use++)
		release(c, use);
}
