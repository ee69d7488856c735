// SPDX-License-Identifier: GPL-2.0-or-later
/* All of locking that is not inline: waiting, opening and revoking. locks.h has the model. */
#include "runtime/kernel/containers/spin.h"
#include "runtime/kernel/containers/waits.h"
#include "runtime/kernel/script.h"

/* A CPU has a row of slots for its usual hits, and a row for the hits within a pause. */
enum {
	ROWS_OF_SLOTS = 2
};

/* One lock as a hit wants it. */
struct request {
	struct spile_lock *lock;
	enum spile_lock_mode mode;
	uint32_t slot;
};

static uint32_t slots_in_a_row(void)
{
	return spile_slot_of(spile_script.lock_count);
}

uint64_t spile_shares_size(void)
{
	return sizeof(struct spile_lock *) * ROWS_OF_SLOTS * slots_in_a_row();
}

void spile_shares_init(struct spile_context *c, void *memory)
{
	c->shares = c->cpu_shares = memory;
}

void spile_use_spare_shares(struct spile_context *c)
{
	c->shares = c->cpu_shares + slots_in_a_row();
	c->late_stripe_count = 0;
}

static struct request request_for(const struct spile_lock_use *use)
{
	return (struct request){ &use->lock->lock, use->mode, spile_slot_of(use->number) };
}

/*
 * Steps to the set's stripe with the next higher address, starting from a request with no lock.
 * Keys that fall in one stripe make one request. Returns false after the last.
 */
static bool next_stripe(const struct spile_context *c, const struct spile_lock_set *set,
			struct request *request)
{
	const struct spile_lock *const last = request->lock;

	request->lock = NULL;
	for (uint32_t i = 0; i < set->stripe_count; i++) {
		struct spile_lock *const lock = c->stripes[i];

		if (set->stripe_modes[i] == SPILE_LOCK_NONE || (uint64_t)lock <= (uint64_t)last)
			continue;
		if (lock == request->lock)
			request->mode |= set->stripe_modes[i];
		else if (!request->lock || (uint64_t)lock < (uint64_t)request->lock)
			*request = (struct request){ lock, set->stripe_modes[i], i };
	}
	return request->lock;
}

/* Whether a row of slots has the lock. A stripe's lock can be in any of the slots for stripes. */
static bool row_shares(struct spile_lock *const *row, const struct request *request)
{
	const bool is_stripe = request->slot < SPILE_MOST_STRIPES;
	const uint32_t end = is_stripe ? SPILE_MOST_STRIPES : request->slot + 1;

	for (uint32_t slot = is_stripe ? 0 : request->slot; slot < end; slot++)
		if (__atomic_load_n(&row[slot], __ATOMIC_SEQ_CST) == request->lock)
			return true;
	return false;
}

/* The rows of all the CPUs are numbered together. Returns NULL past the last. */
static struct spile_lock *const *row_numbered(uint32_t number)
{
	if (number / ROWS_OF_SLOTS >= spile_cpu_count())
		return NULL;
	return spile_cpu_context(number / ROWS_OF_SLOTS)->cpu_shares +
	       (size_t)(number % ROWS_OF_SLOTS) * slots_in_a_row();
}

/* Releases what the hit has of a set, whether that is all, a part or nothing. */
static void release_set(struct spile_context *c, const struct spile_lock_set *set)
{
	for (uint32_t i = 0; i < set->use_count; i++)
		spile_let_go(c, &set->uses[i].lock->lock, spile_slot_of(set->uses[i].number));
	for (uint32_t i = 0; i < set->stripe_count; i++)
		spile_let_go(c, c->stripes[i], i);
}

void spile_release_locks(struct spile_context *c)
{
	while (c->late_stripe_count)
		spile_release_at_once(c, c->late_stripes[--c->late_stripe_count], SPILE_LOCK_WRITE,
				      0);
	release_set(c, c->locks);
}

/* Turns the hit's hold on a lock into a share. */
static void open_lock(struct spile_context *c, const struct request *request)
{
	__atomic_store_n(&c->shares[request->slot], request->lock, __ATOMIC_RELAXED);
	__atomic_store_n(&request->lock->holder, request->mode, __ATOMIC_RELEASE);
}

static void note_new_holder(struct spile_context *c, const struct request *request)
{
	if (spile_extend_streak(request->lock, request->mode) >=
		    SPILE_STREAK_TO_OPEN + spile_cpu_count() &&
	    request->mode != SPILE_LOCK_WRITE)
		open_lock(c, request);
}

/* A stripe stays as it is, since a key that was foreseen wrongly may have written to it. */
void spile_open_locks(struct spile_context *c)
{
	for (uint32_t i = 0; i < c->locks->use_count; i++) {
		const struct request request = request_for(&c->locks->uses[i]);

		if (spile_holds(c, request.lock) && request.mode != SPILE_LOCK_WRITE)
			open_lock(c, &request);
	}
}

/* Takes the lock if it is free, or open to the request's mode. */
static bool try_take(struct spile_context *c, const struct request *request)
{
	const uint64_t holder = __atomic_load_n(&request->lock->holder, __ATOMIC_RELAXED);

	if (holder == SPILE_LOCK_FREE && spile_seize(c, request->lock, holder)) {
		note_new_holder(c, request);
		return true;
	}
	if (holder != request->mode)
		return false;
	if (spile_share(c, request->lock, request->mode, request->slot))
		return true;
	__atomic_store_n(&c->shares[request->slot], NULL, __ATOMIC_RELEASE);
	return false;
}

/*
 * Waits a little for the hit that has this identity. Returns false once the spins are used up, or
 * as soon as a pause is the better way to wait. The hit that this one has interrupted cannot go on
 * until this one has ended, so no wait for it would help.
 */
static bool wait_for(struct spile_context *c, const struct request *request, uint64_t other,
		     uint64_t *spins)
{
	if (spile_unlikely(c->wait_log))
		spile_count_lock_wait(c, request->lock, request->slot);
	if (other == (uint64_t)c->cpu_shares)
		return false;
	if (*spins >= EAGER_SPINS && !(c->pending & SPILE_PENDING_LOCKS) &&
	    spile_long_hit_holds_locks() && spile_can_pause(c))
		return false;
	return spin_within(spins, spile_script.lock_spins);
}

/* The hit has seized a lock that was open to `opening`. On false the lock is open again. */
static bool revoke(struct spile_context *c, const struct request *request, uint64_t opening,
		   uint64_t *spins)
{
	struct spile_lock *const *row;

	for (uint32_t number = 0; (row = row_numbered(number)); number++) {
		while (row != c->shares && row_shares(row, request)) {
			if (!wait_for(c, request, (uint64_t)row, spins)) {
				__atomic_store_n(&request->lock->holder, opening, __ATOMIC_RELEASE);
				return false;
			}
		}
	}
	if (opening == SPILE_LOCK_UPDATE)
		spile_fold_deltas(request->lock);
	note_new_holder(c, request);
	return true;
}

static bool take(struct spile_context *c, const struct request *request, uint64_t *spins)
{
	while (!try_take(c, request)) {
		const uint64_t holder = __atomic_load_n(&request->lock->holder, __ATOMIC_RELAXED);
		const bool is_open = holder == SPILE_LOCK_READ || holder == SPILE_LOCK_UPDATE;

		if (is_open && holder != request->mode && spile_seize(c, request->lock, holder))
			return revoke(c, request, holder, spins);
		if (!wait_for(c, request, holder, spins))
			return false;
	}
	return true;
}

static bool take_in_order(struct spile_context *c, const struct spile_lock_set *set,
			  uint64_t *spins)
{
	struct request request;

	for (uint32_t i = 0; i < set->use_count; i++) {
		request = request_for(&set->uses[i]);
		if (!take(c, &request, spins))
			return false;
	}
	for (request.lock = NULL; next_stripe(c, set, &request);)
		if (!take(c, &request, spins))
			return false;
	return true;
}

bool spile_take_locks(struct spile_context *c, const struct spile_lock_set *set)
{
	uint64_t spins;

	if (set->stronger && c->pending & SPILE_PENDING_RESTARTED)
		set = set->stronger;
	else if (spile_is_inline_set(set))
		release_set(c, set);
	do {
		spins = 0;
		if (take_in_order(c, set, &spins)) {
			c->locks = set;
			c->pending |= SPILE_PENDING_LOCKS | SPILE_PENDING_SLOW_LOCKS;
			return true;
		}
		release_set(c, set);
	} while (spins <= spile_script.lock_spins && spile_can_pause(c) && spile_pause_to_wait(c));
	spile_count_failed_wait(c);
	c->pending |= SPILE_PENDING_SKIPPED | SPILE_PENDING_UNCATCHABLE;
	return false;
}

/* Gets the request without a wait, for a hit that may have the lock already in a weaker mode. */
static bool strengthen(struct spile_context *c, const struct request *request)
{
	if (spile_holds(c, request->lock)) {
		request->lock->mode |= request->mode;
		return true;
	}
	if (row_shares(c->shares, request))
		return request->mode != SPILE_LOCK_WRITE;
	return try_take(c, request);
}

static bool strengthen_set(struct spile_context *c, const struct spile_lock_set *set)
{
	struct request request;

	for (uint32_t i = 0; i < set->use_count; i++) {
		request = request_for(&set->uses[i]);
		if (!strengthen(c, &request))
			return false;
	}
	for (request.lock = NULL; next_stripe(c, set, &request);)
		if (!strengthen(c, &request))
			return false;
	return true;
}

bool spile_take_stronger_locks(struct spile_context *c)
{
	c->locks = c->locks->stronger;
	/* Two keys may have one stripe, which an inline release would let go of twice. */
	if (c->locks->stripe_count > 1)
		c->pending |= SPILE_PENDING_SLOW_LOCKS;
	if (strengthen_set(c, c->locks))
		return true;
	spile_release_locks(c);
	c->pending &= ~(SPILE_PENDING_LOCKS | SPILE_PENDING_SLOW_LOCKS);
	c->pending |= SPILE_PENDING_RESTART | SPILE_PENDING_UNCATCHABLE;
	return false;
}

bool spile_require_stripe(struct spile_context *c, struct spile_lock *lock,
			  enum spile_lock_mode mode, const char *array_name)
{
	const struct request request = { lock, SPILE_LOCK_WRITE, 0 };
	uint64_t spins = 0;

	if (mode == SPILE_LOCK_READ && row_shares(c->shares, &request))
		return true;
	if (c->late_stripe_count < SPILE_MOST_STRIPES && take(c, &request, &spins)) {
		c->late_stripes[c->late_stripe_count++] = lock;
		c->pending |= SPILE_PENDING_SLOW_LOCKS;
		return true;
	}
	spile_fail(c, "a key of '%s' changed while the handler ran, and could not be locked",
		   array_name);
	spile_advise(c, "copy the key to a local variable before the first use of a global");
	c->pending |= SPILE_PENDING_UNCATCHABLE;
	return false;
}

static bool is_in_the_way(const struct request *request)
{
	const uint64_t holder = __atomic_load_n(&request->lock->holder, __ATOMIC_RELAXED);
	struct spile_lock *const *row;

	if (holder == SPILE_LOCK_FREE || holder == request->mode)
		return false;
	if (holder != SPILE_LOCK_READ && holder != SPILE_LOCK_UPDATE)
		return true;
	for (uint32_t number = 0; (row = row_numbered(number)); number++)
		if (row_shares(row, request))
			return true;
	return false;
}

bool spile_locks_await_long_hit(const struct spile_lock_set *set)
{
	for (uint32_t i = 0; set && i < set->use_count && spile_long_hit_holds_locks(); i++) {
		const struct request request = request_for(&set->uses[i]);

		if (is_in_the_way(&request))
			return true;
	}
	return false;
}
