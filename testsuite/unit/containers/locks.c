// SPDX-License-Identifier: GPL-2.0-or-later
/* The locks on globals. Most cases play two CPUs by turns in one thread, so nothing varies. */
#include "testsuite/unit/containers/platform.h"
#include "testsuite/unit/containers/preemption.h"

#include <glib.h>

enum {
	HITS = 4000,
	SKIPPED = SPILE_PENDING_SKIPPED | SPILE_PENDING_UNCATCHABLE,
};

#define SET(...) (&(const struct spile_lock_set){ LOCK_SET(__VA_ARGS__) })

static const struct spile_lock_set *const reading = SET(USE(0, READ));
static const struct spile_lock_set *const updating = SET(USE(0, UPDATE));
static const struct spile_lock_set *const writing = SET(USE(0, WRITE));

static const struct pair {
	const char *name;
	const struct spile_lock_set *held, *wanted;
	bool runs_beside;
} pairs[] = {
	{ "reader, reader", SET(USE(0, READ)), SET(USE(0, READ)), true },
	{ "reader, updater", SET(USE(0, READ)), SET(USE(0, UPDATE)), false },
	{ "reader, writer", SET(USE(0, READ)), SET(USE(0, WRITE)), false },
	{ "updater, reader", SET(USE(0, UPDATE)), SET(USE(0, READ)), false },
	{ "updater, updater", SET(USE(0, UPDATE)), SET(USE(0, UPDATE)), true },
	{ "updater, writer", SET(USE(0, UPDATE)), SET(USE(0, WRITE)), false },
	{ "writer, reader", SET(USE(0, WRITE)), SET(USE(0, READ)), false },
	{ "writer, updater", SET(USE(0, WRITE)), SET(USE(0, UPDATE)), false },
	{ "writer, writer", SET(USE(0, WRITE)), SET(USE(0, WRITE)), false },
	{ "writers of two globals", SET(USE(0, WRITE)), SET(USE(1, WRITE)), true },
	{ "updater, writer of another", SET(USE(0, UPDATE)), SET(USE(1, WRITE)), true },
};

static struct spile_lock stripes[3];

static bool is_held(const struct spile_lock *lock)
{
	return lock->holder > SPILE_LOCK_WRITE;
}

static void check_all_free(void)
{
	for (uint32_t i = 0; i < LOCKS; i++)
		check("a lock is left held", is_held(&locks[i].lock), false);
	for (uint32_t i = 0; i < G_N_ELEMENTS(stripes); i++)
		check("a stripe is left held", is_held(&stripes[i]), false);
	for (uint32_t cpu = 0; cpu < CPUS; cpu++)
		for (uint32_t i = 0; i < spile_shares_size() / sizeof(void *); i++)
			check("a CPU's slot is left set", !!context_of(cpu)->cpu_shares[i], false);
}

static void check_timed_out(void)
{
	check("the wait used all its spins", spins > LOCK_SPINS, true);
	check("the wait went no further", spins <= LOCK_SPINS + SPINS_BETWEEN_LOOKS, true);
}

/* Modes -------------------------------------------------------------------------------------- */

CASE(modes_exclude_each_other_as_documented)
{
	struct spile_context *holder = context_of(CPUS - 1), *c = context_of(0);

	for (const struct pair *pair = pairs; pair < pairs + G_N_ELEMENTS(pairs); pair++) {
		describe("%s", pair->name);
		open_locks(pair->held);
		spins = 0;
		check("the first gets its lock", spile_lock(holder, pair->held), true);
		check("the second gets its lock", spile_lock(c, pair->wanted), pair->runs_beside);
		check("the second is skipped", end_hit(c) == SKIPPED, !pair->runs_beside);
		if (pair->runs_beside)
			check("spins", (int64_t)spins, 0);
		else
			check_timed_out();
		end_hit(holder);
		check("the second gets its lock afterwards", spile_lock(c, pair->wanted), true);
		end_hit(c);
		check_all_free();
	}
}

CASE(sharing_an_open_lock_does_not_write_it)
{
	open_locks(reading);

	const struct spile_global_lock before = locks[0];

	for (uint32_t cpu = 0; cpu < CPUS; cpu++)
		check("each CPU gets the lock", spile_lock(context_of(cpu), reading), true);
	check("the lock is as it was", memcmp(&before.lock, &locks[0].lock, sizeof(before.lock)),
	      0);
	for (uint32_t cpu = 0; cpu < CPUS; cpu++) {
		spile_unlock(context_of(cpu), reading);
		check("pending after the inline release", context_of(cpu)->pending, 0);
	}
	check_all_free();
}

CASE(lock_stays_closed_while_writers_come_often)
{
	struct spile_context *c = context_of(0);

	for (uint32_t hit = 0; hit < 20 * SPILE_STREAK_TO_OPEN; hit++) {
		spile_lock(c, hit % SPILE_STREAK_TO_OPEN ? reading : writing);
		end_hit(c);
		check("the lock's word", (int64_t)locks[0].lock.holder, SPILE_LOCK_FREE);
	}
	open_locks(updating);
	check("the word after a streak", (int64_t)locks[0].lock.holder, SPILE_LOCK_UPDATE);
}

static void write_on_another_cpu(void)
{
	check("the writer gets its lock", spile_lock(context_of(1), writing), true);
}

/* The writer comes after the sharer has seen an open lock, and before it has set its slot. */
CASE(sharer_gives_way_to_a_writer_that_slips_in)
{
	open_locks(updating);
	interrupt_next_write(write_on_another_cpu);
	check("the sharer gets its lock too", spile_lock(context_of(0), updating), false);
	end_hit(context_of(1));
	check_all_free();
}

/* Waiting ------------------------------------------------------------------------------------ */

CASE(hit_within_a_pause_never_waits_for_the_paused_hit)
{
	struct spile_context *paused = context_of(0), c = *paused;

	spile_use_spare_shares(&c);
	for (const struct pair *pair = pairs; pair < pairs + G_N_ELEMENTS(pairs); pair++) {
		describe("%s", pair->name);
		spile_lock(paused, pair->held);
		spile_open_locks(paused);
		check("the inner hit gets its lock", spile_lock(&c, pair->wanted),
		      pair->runs_beside);
		check("spins", (int64_t)spins, 0);
		end_hit(&c);
		check("the paused hit still keeps a writer out", spile_lock(context_of(1), writing),
		      false);
		end_hit(context_of(1));
		spins = 0;
		end_hit(paused);
		check_all_free();
	}
}

static void check_only_earlier_locks_are_held(void)
{
	check("the lock before the awaited one is held", is_held(&locks[0].lock), true);
	check("the lock after the awaited one is held", is_held(&locks[2].lock), false);
}

CASE(locks_are_taken_in_order_and_all_or_none)
{
	spile_lock(context_of(1), SET(USE(1, WRITE)));
	platform.on_spin = check_only_earlier_locks_are_held;
	check("the hit gets its locks",
	      spile_lock(context_of(0), SET(USE(0, WRITE), USE(1, READ), USE(2, WRITE))), false);
	check_timed_out();
	end_hit(context_of(1));
	check_all_free();
}

static void release_first_holder_halfway(void)
{
	if (spins == LOCK_SPINS / 2)
		end_hit(context_of(1));
}

CASE(one_bound_covers_the_wait_for_the_whole_set)
{
	const struct spile_lock_set *const both = SET(USE(0, WRITE), USE(1, WRITE));
	struct spile_context *c = context_of(0);

	platform.on_spin = release_first_holder_halfway;
	spile_lock(context_of(1), writing);
	check("a lock that is released in time is taken", spile_lock(c, both), true);
	end_hit(c);

	spins = 0;
	spile_lock(context_of(1), writing);
	spile_lock(context_of(2), SET(USE(1, WRITE)));
	check("a second wait gets no spins of its own", spile_lock(c, both), false);
	check_timed_out();
	end_hit(context_of(2));
	check_all_free();
}

static uint32_t pauses, pauses_until_release;

static bool pause_for_the_long_hit(void)
{
	check("the waiter holds its first lock in its pause", is_held(&locks[0].lock), false);
	if (++pauses == pauses_until_release)
		end_hit(context_of(1));
	return pauses < 5;
}

CASE(wait_for_a_long_hit_is_made_by_pausing)
{
	const struct spile_lock_set *const both = SET(USE(0, WRITE), USE(1, WRITE));
	struct spile_context *c = context_of(0);

	spile_lock(context_of(1), SET(USE(1, READ)));
	spile_open_locks(context_of(1));
	check("a short hit is awaited", spile_locks_await_long_hit(both), false);
	platform.long_hit_holds_locks = true;
	check("a long hit is awaited", spile_locks_await_long_hit(both), true);
	check("a fellow reader awaits it", spile_locks_await_long_hit(SET(USE(1, READ))), false);
	check("other locks await it", spile_locks_await_long_hit(SET(USE(2, READ))), false);
	check("no locks await it", spile_locks_await_long_hit(NULL), false);

	check("a hit that cannot pause gets its locks", spile_lock(c, both), false);
	check_timed_out();
	end_hit(c);

	platform.can_pause = true;
	platform.on_pause = pause_for_the_long_hit;
	check("a hit that runs out of pauses gets its locks", spile_lock(c, both), false);
	check("pauses", pauses, 5);
	end_hit(c);

	pauses = 0;
	pauses_until_release = 3;
	check("a hit that outwaits the long one gets its locks", spile_lock(c, both), true);
	check("pauses", pauses, 3);
	end_hit(c);
	check_all_free();
}

/* Upgrades ----------------------------------------------------------------------------------- */

static const struct spile_lock_set usually_reading = {
	LOCK_SET(USE(0, READ)),
	.stronger = SET(USE(0, WRITE), USE(1, WRITE)),
	.upgrade_points = 1 << 5,
};

CASE(upgrade_needs_no_restart_while_nobody_is_in_the_way)
{
	struct spile_context *c = context_of(0);

	check("a hit with no locks passes the point", spile_upgrade(c, 5), true);
	spile_lock(c, &usually_reading);
	check("another handler's point is passed", spile_upgrade(c, 4), true);
	check("and takes no lock", is_held(&locks[1].lock), false);
	check("its own point is passed", spile_upgrade(c, 5), true);
	check("it has both locks", spile_holds(c, &locks[0].lock) && spile_holds(c, &locks[1].lock),
	      true);
	spile_open_locks(c);
	check("a pause opens the lock that it read", is_held(&locks[0].lock), true);
	check("it restarts", spile_restarts(c), false);
	end_hit(c);
	check_all_free();
}

CASE(failed_upgrade_lets_go_and_starts_again_with_the_stronger_set)
{
	struct spile_context *c = context_of(0), *other = context_of(1);

	open_locks(reading);
	spile_lock(c, &usually_reading);
	spile_lock(other, &usually_reading);
	check("the first sharer upgrades", spile_upgrade(c, 5), false);
	check("the second sharer upgrades", spile_upgrade(other, 5), false);
	check("they unwind", spile_unwinding(c) && spile_unwinding(other), true);
	check("spins", (int64_t)spins, 0);
	check_all_free();

	check("it restarts", spile_restarts(c), true);
	check("it still unwinds", spile_unwinding(c), false);
	check("it gets its locks", spile_lock(c, &usually_reading), true);
	check("they are the stronger ones", spile_holds(c, &locks[1].lock), true);
	check("it passes the point", spile_upgrade(c, 5), true);
	check("it restarts again", spile_restarts(c), false);
	end_hit(c);
	check_all_free();
}

/* Stripes ------------------------------------------------------------------------------------ */

static const struct spile_lock_set read_and_write = {
	.stripe_count = 2,
	.stripe_modes = { SPILE_LOCK_READ, SPILE_LOCK_WRITE },
};

static bool lock_stripes(uint32_t cpu, uint32_t read, uint32_t written)
{
	context_of(cpu)->stripes[0] = &stripes[read];
	context_of(cpu)->stripes[1] = &stripes[written];
	return spile_lock(context_of(cpu), &read_and_write);
}

CASE(two_keys_in_one_stripe_take_it_once_in_the_stronger_mode)
{
	check("the hit gets its stripe", lock_stripes(0, 1, 1), true);
	check("the stripe's mode", stripes[1].mode, SPILE_LOCK_WRITE);
	check("spins", (int64_t)spins, 0);
	spile_unlock(context_of(0), &read_and_write);
	check("the release is left to the runtime", is_held(&stripes[1]), true);
	end_hit(context_of(0));
	check_all_free();
}

static void check_only_the_lower_stripe_is_held(void)
{
	check("the waiter has the higher stripe", is_held(&stripes[2]), false);
}

CASE(stripes_are_awaited_in_the_order_of_their_addresses)
{
	lock_stripes(1, 0, 0);
	platform.on_spin = check_only_the_lower_stripe_is_held;
	check("the hit gets its stripes", lock_stripes(0, 2, 0), false);
	check_timed_out();
	end_hit(context_of(1));
	check_all_free();
}

CASE(stripe_that_was_not_foreseen_is_taken_late_or_is_an_error)
{
	struct spile_context *c = context_of(0);

	lock_stripes(0, 0, 0);
	check("a free stripe is taken", spile_require_stripe(c, &stripes[1], SPILE_LOCK_READ, "a"),
	      true);
	check("the hit has it", spile_holds(c, &stripes[1]), true);
	lock_stripes(1, 2, 2);
	check("a busy one is taken", spile_require_stripe(c, &stripes[2], SPILE_LOCK_WRITE, "a"),
	      false);
	check_timed_out();
	check_text("the error", c->error->text,
		   "a key of 'a' changed while the handler ran, and could not be locked");
	end_hit(c);
	end_hit(context_of(1));
	check_all_free();
}

/* Threads ------------------------------------------------------------------------------------ */

static int64_t balances[LOCKS], deposits_made;
static uint32_t deposits;
static const struct spile_lock_set *const transferring[] = { SET(USE(0, WRITE), USE(1, WRITE)),
							     SET(USE(1, WRITE), USE(2, WRITE)),
							     SET(USE(0, WRITE), USE(2, WRITE)) };
static const struct spile_lock_set *const auditing = SET(USE(0, READ), USE(1, READ), USE(2, READ));

/*
 * The globals are plain variables, so ThreadSanitizer reports any access that no lock orders. Most
 * hits are audits, so that the locks open and are revoked again and again.
 */
static void transfer_or_audit(uint32_t cpu)
{
	struct spile_context *c = context_of(cpu);

	for (uint32_t hit = 0; hit < HITS; hit++, end_hit(c)) {
		const uint32_t roll = random_below(hit % 1000 < 500 ? 5 : 100);

		if (roll < G_N_ELEMENTS(transferring)) {
			lock_until_taken(c, transferring[roll]);
			balances[transferring[roll]->uses[0].number] -= hit;
			before_atomic_write(); /* to be preempted halfway, now and then */
			balances[transferring[roll]->uses[1].number] += hit;
		} else if (roll == 3) {
			lock_until_taken(c, writing);
			balances[0]++;
			deposits_made++;
			spile_unlock(c, writing);
			count_one(&deposits);
		} else {
			lock_until_taken(c, auditing);
			check("the balances add up to the deposits",
			      balances[0] + balances[1] + balances[2], deposits_made);
			spile_unlock(c, auditing);
		}
	}
}

CASE(racing_handlers_are_atomic_on_their_globals)
{
	run_threads(CPUS, transfer_or_audit);
	check("total", balances[0] + balances[1] + balances[2], deposits);
	check_all_free();
}
