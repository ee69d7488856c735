/*
 * Handlers take their locks in one order and cannot nest on a CPU, so they cannot deadlock. The
 * wait is bounded all the same, and by spins rather than time, since an emulated CPU can stall.
 */
#include "runtime/kernel/core/locks.h"

#include "runtime/kernel/core/handler.h"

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

static bool wait_for_other_cpus(const struct spile_lock_use *use, u64 *spins)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		const u32 *held = per_cpu_ptr(spile_atomic_states, cpu)->context.accumulating;

		for (; smp_load_acquire(&held[use->aggregate_lock]); cpu_relax())
			if (++*spins > spile_script.lock_spins)
				return false;
	}
	return true;
}

static bool take(struct spile_context *c, const struct spile_lock_use *use, u64 *spins)
{
	for (; !try_take(c, use); cpu_relax())
		if (++*spins > spile_script.lock_spins)
			return false;
	if (use->mode != SPILE_LOCK_ALL_CPUS || wait_for_other_cpus(use, spins))
		return true;
	release(c, use);
	return false;
}

bool spile_take_locks(struct spile_context *c, const struct spile_lock_use *uses)
{
	u64 spins = 0;

	for (const struct spile_lock_use *use = uses; use->lock; use++) {
		if (!take(c, use, &spins)) {
			while (use != uses)
				release(c, --use);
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
		release(c, use);
}
