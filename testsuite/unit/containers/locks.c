// SPDX-License-Identifier: GPL-2.0-or-later
/* The locks on globals. Most cases play two CPUs by turns in one thread, so nothing varies. */
#include "testsuite/unit/containers/platform.h"
#include "testsuite/unit/containers/preemption.h"

#include <glib.h>

enum {
	ACCOUNTS = 3,
	HITS = 4000,
};

#define USES(...) ((const struct spile_lock_use[]){ __VA_ARGS__, {} })
#define SHARED(number)                               \
	{                                            \
		&locks[number], SPILE_LOCK_SHARED, 0 \
	}
#define EXCLUSIVE(number)                               \
	{                                               \
		&locks[number], SPILE_LOCK_EXCLUSIVE, 0 \
	}
#define THIS_CPU(number)                                    \
	{                                                   \
		&locks[number], SPILE_LOCK_THIS_CPU, number \
	}
#define ALL_CPUS(number)                                    \
	{                                                   \
		&locks[number], SPILE_LOCK_ALL_CPUS, number \
	}

static struct spile_lock locks[ACCOUNTS];

static const struct pair {
	const char *name;
	struct spile_lock_use held[2], wanted[2];
	bool runs_beside, runs_within_pause;
} pairs[] = {
	{ "reader, reader", { SHARED(0) }, { SHARED(0) }, true, true },
	{ "reader, writer", { SHARED(0) }, { EXCLUSIVE(0) }, false, false },
	{ "writer, reader", { EXCLUSIVE(0) }, { SHARED(0) }, false, false },
	{ "writer, writer", { EXCLUSIVE(0) }, { EXCLUSIVE(0) }, false, false },
	{ "writers of two globals", { EXCLUSIVE(0) }, { EXCLUSIVE(1) }, true, true },
	{ "<<<, <<<", { THIS_CPU(1) }, { THIS_CPU(1) }, true, false },
	{ "<<<, extractor", { THIS_CPU(1) }, { ALL_CPUS(1) }, false, false },
	{ "extractor, <<<", { ALL_CPUS(1) }, { THIS_CPU(1) }, false, false },
	{ "extractor, extractor", { ALL_CPUS(1) }, { ALL_CPUS(1) }, false, false },
	{ "<<<, extractor of another", { THIS_CPU(0) }, { ALL_CPUS(1) }, true, true },
};

static void check_all_free(void)
{
	for (uint32_t i = 0; i < ACCOUNTS; i++)
		check("holders left on a lock", locks[i].holders, 0);
	for (uint32_t cpu = 0; cpu < CPUS; cpu++)
		for (uint32_t i = 0; i < AGGREGATE_LOCKS; i++)
			check("a CPU's flag left set", context_of(cpu)->accumulating[i], false);
}

static void check_timed_out(void)
{
	check("the wait used all its spins", spins > LOCK_SPINS, true);
	check("the wait went no further", spins <= LOCK_SPINS + SPINS_BETWEEN_LOOKS, true);
}

CASE(modes_exclude_each_other_as_documented)
{
	struct spile_context *holder = context_of(CPUS - 1), *c = context_of(0);

	for (const struct pair *pair = pairs; pair < pairs + G_N_ELEMENTS(pairs); pair++) {
		describe("%s", pair->name);
		spins = 0;
		check("the first gets its lock", spile_lock(holder, pair->held), true);
		check("the second gets its lock", spile_lock(c, pair->wanted), pair->runs_beside);
		check("the second's fate", end_hit(c),
		      pair->runs_beside ? SPILE_PENDING_LOCKS : SPILE_PENDING_SKIPPED);
		if (pair->runs_beside)
			check("spins", (int64_t)spins, 0);
		else
			check_timed_out();
		end_hit(holder);
		check_all_free();
	}
}

CASE(hit_within_a_pause_never_waits_for_the_paused_hit)
{
	struct spile_context *paused = context_of(0), c = *paused;

	platform.paused_hit = paused;
	c.is_within_pause = true;
	for (const struct pair *pair = pairs; pair < pairs + G_N_ELEMENTS(pairs); pair++) {
		describe("%s", pair->name);
		spile_lock(paused, pair->held);
		check("the inner hit gets its lock", spile_lock(&c, pair->wanted),
		      pair->runs_within_pause);
		check("spins", (int64_t)spins, 0);
		end_hit(&c);
		end_hit(paused);
		check_all_free();
	}
}

static void check_only_earlier_locks_are_held(void)
{
	check("the lock before the awaited one", locks[0].holders, SPILE_WRITER);
	check("the lock after the awaited one", locks[2].holders, 0);
}

CASE(locks_are_taken_in_order_and_all_or_none)
{
	const struct spile_lock_use *const middle = USES(EXCLUSIVE(1));

	spile_lock(context_of(1), middle);
	platform.on_spin = check_only_earlier_locks_are_held;
	check("the hit gets its locks",
	      spile_lock(context_of(0), USES(EXCLUSIVE(0), SHARED(1), EXCLUSIVE(2))), false);
	check_timed_out();
	end_hit(context_of(1));
	check_all_free();
}

static void release_first_holder_halfway(void)
{
	if (spins == LOCK_SPINS / 2)
		end_hit(context_of(1));
}

CASE(one_bound_covers_the_wait_for_the_whole_list)
{
	const struct spile_lock_use *const both = USES(EXCLUSIVE(0), EXCLUSIVE(1));
	const struct spile_lock_use *const first = USES(EXCLUSIVE(0)), *const second = both + 1;
	struct spile_context *c = context_of(0);

	platform.on_spin = release_first_holder_halfway;
	spile_lock(context_of(1), first);
	check("a lock that is released in time is taken", spile_lock(c, both), true);
	check("taking the locks again costs nothing", spile_lock(c, both), true);
	end_hit(c);

	spins = 0;
	spile_lock(context_of(1), first);
	spile_lock(context_of(2), second);
	check("a second wait gets no spins of its own", spile_lock(c, both), false);
	check_timed_out();
	end_hit(context_of(2));
	check_all_free();
}

static const struct spile_lock_use extracting[] = { ALL_CPUS(0), {} };

static void extract_on_another_cpu(void)
{
	check("the extractor gets its lock", spile_lock(context_of(1), extracting), true);
}

/* The extractor comes after <<< has seen a free lock, and before it has set its flag. */
CASE(accumulating_gives_way_to_an_extractor_that_slips_in)
{
	interrupt_next_write(extract_on_another_cpu);
	check("<<< gets its lock too", spile_lock(context_of(0), USES(THIS_CPU(0))), false);
	end_hit(context_of(1));
	check_all_free();
}

static uint32_t pauses, pauses_until_release;

static bool pause_for_the_long_hit(void)
{
	check("holders of the waiter's first lock in its pause", locks[0].holders, 0);
	if (++pauses == pauses_until_release)
		end_hit(context_of(1));
	return pauses < 5;
}

CASE(wait_for_a_long_hit_is_made_by_pausing)
{
	const struct spile_lock_use *const both = USES(EXCLUSIVE(0), EXCLUSIVE(1));
	struct spile_context *c = context_of(0);

	spile_lock(context_of(1), both + 1);
	check("a short hit is not awaited", spile_locks_await_long_hit(both), false);
	platform.long_hit_holds_locks = true;
	check("a long hit is awaited", spile_locks_await_long_hit(both), true);
	check("other locks do not await it", spile_locks_await_long_hit(USES(SHARED(2))), false);
	check("no locks do not await it", spile_locks_await_long_hit(NULL), false);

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

static int64_t balances[ACCOUNTS], deposits_made;
static uint32_t deposits;

/* The globals are plain variables, so ThreadSanitizer reports any access that no lock orders. */
static void transfer_or_audit(uint32_t cpu)
{
	static const struct spile_lock_use transferring[][3] = { { EXCLUSIVE(0), EXCLUSIVE(1) },
								 { EXCLUSIVE(1), EXCLUSIVE(2) },
								 { EXCLUSIVE(0), EXCLUSIVE(2) } };
	static const struct spile_lock_use auditing[] = { SHARED(0), SHARED(1), SHARED(2), {} };
	static const struct spile_lock_use depositing[] = { EXCLUSIVE(0), {} };
	struct spile_context *c = context_of(cpu);

	for (uint32_t hit = 0; hit < HITS; hit++, end_hit(c)) {
		const uint32_t roll = random_below(5);

		if (roll < G_N_ELEMENTS(transferring)) {
			lock_until_taken(c, transferring[roll]);
			balances[transferring[roll][0].lock - locks] -= hit;
			before_atomic_write(); /* to be preempted halfway, now and then */
			balances[transferring[roll][1].lock - locks] += hit;
		} else if (roll == 3) {
			/* A single exclusive lock is taken and released inline. */
			lock_until_taken(c, depositing);
			balances[0]++;
			deposits_made++;
			spile_unlock(c, depositing);
			check("pending after the inline release", c->pending, 0);
			count_one(&deposits);
		} else {
			lock_until_taken(c, auditing);
			check("the balances add up to the deposits",
			      balances[0] + balances[1] + balances[2], deposits_made);
		}
	}
}

CASE(racing_handlers_are_atomic_on_their_globals)
{
	run_threads(CPUS, transfer_or_audit);
	check("total", balances[0] + balances[1] + balances[2], deposits);
	check_all_free();
}
