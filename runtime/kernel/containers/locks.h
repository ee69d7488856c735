/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The locks that make a handler atomic, as a whole, on the globals that it uses. This header is
 * part of script.h, so that a hit which need not wait takes and releases its locks inline.
 *
 * What is locked
 *
 * translator/analysis/locks.c gives a lock to each group of globals that are used alike, and each
 * stripe of a striped array (stripes.h) has one too. A hit holds a lock in one of three modes:
 *
 *   mode    for                                                          runs beside
 *   READ    reading                                                      READ
 *   UPDATE  <<<, a delta (deltas.h), or keys whose stripes it has locked UPDATE
 *   WRITE   anything                                                     nothing
 *
 * One lock
 *
 * A lock is one word, `holder`. It is free, or held by one hit, or open to READ or to UPDATE. A hit
 * shares an open lock by writing the lock's address to a slot on its own CPU, and then checking
 * that the lock is still open. So sharing writes no cache line that another CPU touches. A hit that
 * needs another mode revokes the opening: it makes itself the holder, and then waits until no CPU
 * has the address in a slot. This is Dekker's pattern: all four accesses are sequentially
 * consistent, so at least one side sees the other, and the sharer is the side that gives way.
 *
 * Revoking visits every CPU, and the translator cannot know how often it will happen. So a lock
 * that is not open is a plain spin lock in every mode, and opens only after a streak of hits in one
 * mode that is longer than there are CPUs. That pays for the next revocation, whatever the
 * workload.
 *
 * One hit
 *
 * A hit takes a whole set of locks at the first statement that needs one, and holds it to its end.
 * The set may leave out what only a conditional write needs, if no effect can come before that
 * write. A hit that gets there upgrades to the stronger set. If it cannot at once, it lets go of
 * everything and starts again, this time with the stronger set.
 *
 * Invariants
 *
 * - A hit gets all of a set or none of it, so a skipped hit has changed no global that has a lock.
 * - A hit waits only in one order: for the globals' locks by their numbers, and then for stripes by
 *   their addresses. Handlers do not nest on a CPU, so there is no deadlock. The exceptions are:
 *   - A hit that comes within another's pause (core/long_hit.c). It has slots of its own, as if it
 *     were on another CPU, but is skipped without waiting if the paused hit is in its way.
 *   - A late stripe, whose key was read from memory that then changed. It is taken out of order.
 * - The wait is bounded all the same, by `lock_spins` for the whole set. The hit is then skipped
 * or, for a late stripe, raises an error.
 * - Only a wait for a long hit lasts longer. A waiter that can pause then lets go of the locks that
 *   it has, pauses, and tries again.
 * - Taking a lock is an acquire, and letting it go is a release. The locks are not fair.
 */
#pragma once

#include "runtime/common/values.h"

enum {
	SPILE_LOCK_FREE = SPILE_LOCK_NONE,
	/* A set with more locks than this is taken and released by a call. */
	SPILE_MOST_INLINE_LOCKS = 4,
	/* A lock opens after a streak of this many hits, and one more for each CPU. */
	SPILE_STREAK_TO_OPEN = 16,
};

struct spile_lock {
	/* SPILE_LOCK_FREE, the enum spile_lock_mode that it is open to, or a hit's identity. */
	uint64_t holder;
	/* The holder writes these: the last holder's mode, and how many in a row have had it. */
	enum spile_lock_mode mode;
	uint32_t streak;
};

/* The lock of a group of globals, on a cache line of its own. */
struct spile_global_lock {
	struct spile_lock lock;
} __attribute__((aligned(64)));

struct spile_lock_use {
	struct spile_global_lock *lock;
	uint32_t number; /* among the script's global locks */
	enum spile_lock_mode mode;
};

/* The locks that a hit takes together. */
struct spile_lock_set {
	const struct spile_lock_use *uses; /* by rising number */
	uint32_t use_count, stripe_count;
	/* For each of the locks that the handler has put in `c->stripes`. */
	enum spile_lock_mode stripe_modes[SPILE_MOST_STRIPES];
	const struct spile_lock_set *stronger; /* has all of this set too, or is NULL */
	uint64_t upgrade_points; /* a bit for each point at which the hit needs `stronger` */
};

/* A hit's slots are those for its stripes, and then one for each global lock. */
SPILE_INLINE uint32_t spile_slot_of(uint32_t lock_number)
{
	return SPILE_MOST_STRIPES + lock_number;
}

SPILE_INLINE uint64_t spile_hit_identity(const struct spile_context *c)
{
	return (uint64_t)c->shares;
}

/* Whether the hit has the lock to itself, as it always does in WRITE mode. */
SPILE_INLINE bool spile_holds(const struct spile_context *c, const struct spile_lock *lock)
{
	return __atomic_load_n(&lock->holder, __ATOMIC_RELAXED) == spile_hit_identity(c);
}

/* Makes the hit the holder, if the lock's word is still `seen`. */
SPILE_INLINE bool spile_seize(struct spile_context *c, struct spile_lock *lock, uint64_t seen)
{
	return __atomic_compare_exchange_n(&lock->holder, &seen, spile_hit_identity(c), false,
					   __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
}

/* On false the slot is left set, and the caller must clear it. */
SPILE_INLINE bool spile_share(struct spile_context *c, struct spile_lock *lock,
			      enum spile_lock_mode mode, uint32_t slot)
{
	__atomic_store_n(&c->shares[slot], lock, __ATOMIC_SEQ_CST);
	return __atomic_load_n(&lock->holder, __ATOMIC_SEQ_CST) == mode;
}

/* Notes a new holder's mode, and returns how many holders in a row have now had it. */
SPILE_INLINE uint32_t spile_extend_streak(struct spile_lock *lock, enum spile_lock_mode mode)
{
	lock->streak = lock->mode == mode ? lock->streak + 1 : 1;
	lock->mode = mode;
	return lock->streak;
}

/* On false the hit may be left with the lock all the same, and must release it. */
SPILE_INLINE bool spile_take_at_once(struct spile_context *c, struct spile_lock *lock,
				     enum spile_lock_mode mode, uint32_t slot)
{
	if (mode == SPILE_LOCK_NONE)
		return true;
	if (mode != SPILE_LOCK_WRITE && __atomic_load_n(&lock->holder, __ATOMIC_RELAXED))
		return spile_share(c, lock, mode, slot);
	if (spile_unlikely(!spile_seize(c, lock, SPILE_LOCK_FREE)))
		return false;
	if (mode != SPILE_LOCK_WRITE)
		return spile_extend_streak(lock, mode) < SPILE_STREAK_TO_OPEN;
	lock->mode = mode;
	return true;
}

/* Lets go of a lock in whichever way the hit has it, if it has it at all. */
SPILE_INLINE void spile_let_go(struct spile_context *c, struct spile_lock *lock, uint32_t slot)
{
	if (spile_holds(c, lock))
		__atomic_store_n(&lock->holder, SPILE_LOCK_FREE, __ATOMIC_RELEASE);
	else
		__atomic_store_n(&c->shares[slot], NULL, __ATOMIC_RELEASE);
}

/* Lets go of a lock that spile_take_at_once() has given. */
SPILE_INLINE void spile_release_at_once(struct spile_context *c, struct spile_lock *lock,
					enum spile_lock_mode mode, uint32_t slot)
{
	if (mode == SPILE_LOCK_WRITE)
		__atomic_store_n(&lock->holder, SPILE_LOCK_FREE, __ATOMIC_RELEASE);
	else if (mode != SPILE_LOCK_NONE)
		spile_let_go(c, lock, slot);
}

SPILE_INLINE bool spile_is_inline_set(const struct spile_lock_set *set)
{
	return set->use_count + set->stripe_count <= SPILE_MOST_INLINE_LOCKS;
}

/* Since it never waits, it can take the stripes in any order. */
SPILE_INLINE bool spile_take_set_at_once(struct spile_context *c, const struct spile_lock_set *set)
{
#pragma GCC unroll 4
	for (uint32_t i = 0; i < set->use_count; i++)
		if (!spile_take_at_once(c, &set->uses[i].lock->lock, set->uses[i].mode,
					spile_slot_of(set->uses[i].number)))
			return false;
#pragma GCC unroll 4
	for (uint32_t i = 0; i < set->stripe_count; i++)
		if (!spile_take_at_once(c, c->stripes[i], set->stripe_modes[i], i))
			return false;
	return true;
}

/* The slow path of spile_lock(). The hit may have a part of the set already. */
bool spile_take_locks(struct spile_context *c, const struct spile_lock_set *set);

/*
 * Takes a set of locks, for a hit that has none and has filled in `c->stripes`. On false the hit
 * has been skipped, and the handler must go to its end.
 */
SPILE_INLINE bool spile_lock(struct spile_context *c, const struct spile_lock_set *set)
{
	if (!spile_is_inline_set(set) ||
	    (set->stronger && spile_unlikely(c->pending & SPILE_PENDING_RESTARTED)) ||
	    spile_unlikely(!spile_take_set_at_once(c, set)))
		return spile_take_locks(c, set);
	c->locks = set;
	c->pending |= SPILE_PENDING_LOCKS;
	return true;
}

/*
 * Called at a handler's end, for each set that it can take. It releases the set if the hit took
 * that inline, and nothing else is pending. Otherwise the runtime releases the locks, after it has
 * published the record.
 */
SPILE_INLINE void spile_unlock(struct spile_context *c, const struct spile_lock_set *set)
{
	if (!spile_is_inline_set(set) || c->pending != SPILE_PENDING_LOCKS || c->locks != set)
		return;
#pragma GCC unroll 4
	for (uint32_t i = 0; i < set->use_count; i++)
		spile_release_at_once(c, &set->uses[i].lock->lock, set->uses[i].mode,
				      spile_slot_of(set->uses[i].number));
#pragma GCC unroll 4
	for (uint32_t i = 0; i < set->stripe_count; i++)
		spile_release_at_once(c, c->stripes[i], set->stripe_modes[i], i);
	c->pending = 0;
}

/* The slow path of spile_upgrade(). */
bool spile_take_stronger_locks(struct spile_context *c);

/*
 * Called at an upgrade point, by its number. On false the handler must go to its end, where
 * spile_restarts() sends it back to its start.
 */
SPILE_INLINE bool spile_upgrade(struct spile_context *c, uint32_t point)
{
	return !(c->pending & SPILE_PENDING_LOCKS) || !(c->locks->upgrade_points >> point & 1) ||
	       spile_take_stronger_locks(c);
}

/* Whether the hit has failed to upgrade, and so must run the handler again. */
SPILE_INLINE bool spile_restarts(struct spile_context *c)
{
	if (!spile_unlikely(c->pending & SPILE_PENDING_RESTART))
		return false;
	c->pending &= ~(SPILE_PENDING_RESTART | SPILE_PENDING_UNCATCHABLE);
	c->pending |= SPILE_PENDING_RESTARTED;
	return true;
}

/* The rest are for the runtime. */

/* Sets up the hit's slots in zeroed memory of spile_shares_size(). */
void spile_shares_init(struct spile_context *c, void *memory);
uint64_t spile_shares_size(void);

/* Releases `c->locks`, and any late stripes. The caller clears SPILE_PENDING_LOCKS. */
void spile_release_locks(struct spile_context *c);
/*
 * Sees that the hit has a stripe's lock in `mode`, and takes it late if not. On false an error has
 * been raised, which names the array.
 */
bool spile_require_stripe(struct spile_context *c, struct spile_lock *lock,
			  enum spile_lock_mode mode, const char *array_name);
/* Called before a hit pauses. It opens those locks that the hit does not need to itself. */
void spile_open_locks(struct spile_context *c);
/* Turns a copy of a paused hit's context into that for the hits within the pause. */
void spile_use_spare_shares(struct spile_context *c);
/* Whether a handler with these locks, which may be NULL, would now have to wait for a long hit. */
bool spile_locks_await_long_hit(const struct spile_lock_set *set);
