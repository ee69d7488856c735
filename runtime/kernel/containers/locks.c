// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The locks that make a handler atomic, as a whole, on the globals that it uses.
 *
 * A global has a lock if two handlers can meet on it and one of them writes. The translator gives
 * each handler a list of its locks, in the order of the globals, with one of four modes for each:
 *
 *   mode       for                               runs beside
 *   SHARED     reading                           SHARED
 *   EXCLUSIVE  writing                           nothing
 *   THIS_CPU   <<< on an aggregate               THIS_CPU on other CPUs
 *   ALL_CPUS   reading or deleting an aggregate  nothing
 *
 * The first two modes make a reader-writer spin lock of the word `holders`. The last two are for an
 * aggregate's lock, which also has a flag on each CPU, in that CPU's `accumulating`. THIS_CPU sets
 * its own flag and then checks that `holders` is free, so <<< writes no cache line that another CPU
 * writes. ALL_CPUS takes `holders` and then waits for every flag to clear. This is Dekker's
 * pattern: all four accesses are sequentially consistent, so at least one side sees the other, and
 * THIS_CPU is the side that gives way.
 *
 * Invariants:
 *
 * - A handler takes its whole list at the first statement that needs a lock, and holds it to its
 *   end. It gets all of its locks or none, so a skipped hit has changed no global.
 * - Every list has the same order, and handlers do not nest on a CPU, so there is no deadlock. The
 *   exception is a hit that comes within another's pause (core/long_hit.c). If it needs a lock that
 *   the paused hit holds, it is skipped without waiting.
 * - The wait is bounded all the same, by `lock_spins` for the whole list, and the hit is then
 *   skipped. The bound is in spins and not in time, since an emulated CPU can stall.
 * - Only a wait for a long hit lasts longer. A waiter that can pause then lets go of the locks that
 *   it has, pauses, and starts again.
 * - Taking a lock is an acquire, and letting it go is a release. The locks are not fair.
 */
#include "runtime/kernel/containers/locks.h"

static int32_t holders_of(const struct spile_lock_use *use)
{
	return __atomic_load_n(&use->lock->holders, __ATOMIC_RELAXED);
}

static bool replace_holders(const struct spile_lock_use *use, int32_t seen, int32_t holders)
{
	return __atomic_compare_exchange_n(&use->lock->holders, &seen, holders, false,
					   __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
}

static void release(struct spile_context *c, const struct spile_lock_use *use)
{
	if (use->mode == SPILE_LOCK_THIS_CPU)
		__atomic_store_n(&c->accumulating[use->aggregate_lock], false, __ATOMIC_RELEASE);
	else if (use->mode == SPILE_LOCK_SHARED)
		__atomic_fetch_sub(&use->lock->holders, 1, __ATOMIC_RELEASE);
	else
		__atomic_store_n(&use->lock->holders, 0, __ATOMIC_RELEASE);
}

static bool try_take(struct spile_context *c, const struct spile_lock_use *use)
{
	const int32_t holders = holders_of(use);

	if (use->mode == SPILE_LOCK_SHARED)
		return holders != SPILE_WRITER && replace_holders(use, holders, holders + 1);
	if (holders)
		return false;
	if (use->mode != SPILE_LOCK_THIS_CPU)
		return replace_holders(use, 0, SPILE_WRITER);

	__atomic_store_n(&c->accumulating[use->aggregate_lock], true, __ATOMIC_SEQ_CST);
	if (!__atomic_load_n(&use->lock->holders, __ATOMIC_SEQ_CST))
		return true;
	__atomic_store_n(&c->accumulating[use->aggregate_lock], false, __ATOMIC_RELEASE);
	return false;
}

/* Returns false once the spins are used up, or as soon as a pause is the better way to wait. */
static bool spin(struct spile_context *c, uint64_t *spins)
{
	if (*spins >= EAGER_SPINS && spile_long_hit_holds_locks() && spile_can_pause(c))
		return false;
	return spin_within(spins, spile_script.lock_spins);
}

static bool wait_for_other_cpus(struct spile_context *c, const struct spile_lock_use *use,
				uint64_t *spins)
{
	for (uint32_t cpu = 0; cpu < spile_cpu_count(); cpu++) {
		const uint32_t *held = spile_cpu_context(cpu)->accumulating;

		while (__atomic_load_n(&held[use->aggregate_lock], __ATOMIC_SEQ_CST))
			if (!spin(c, spins))
				return false;
	}
	return true;
}

static bool take(struct spile_context *c, const struct spile_lock_use *use, uint64_t *spins)
{
	while (!try_take(c, use))
		if (!spin(c, spins))
			return false;
	if (use->mode != SPILE_LOCK_ALL_CPUS || wait_for_other_cpus(c, use, spins))
		return true;
	release(c, use);
	return false;
}

static bool take_all(struct spile_context *c, const struct spile_lock_use *uses, uint64_t *spins)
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
static __attribute__((__noinline__)) bool
conflicts_with_paused_hit(struct spile_context *c, const struct spile_lock_use *uses)
{
	const struct spile_context *paused = spile_paused_hit(c);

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
	if (!spile_unlikely(c->is_within_pause) || !conflicts_with_paused_hit(c, uses)) {
		uint64_t spins;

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
		const int32_t holders = holders_of(use);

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
