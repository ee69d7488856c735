// SPDX-License-Identifier: GPL-2.0-or-later
/* The counts of waits that -t reports. The cases play the CPUs by turns in one thread. */
#include "runtime/kernel/containers/waits.h"
#include "testsuite/unit/containers/platform.h"

#include <glib.h>

static const struct spile_lock_set second = { LOCK_SET(USE(1, WRITE)) };
static const struct spile_lock_set both = { LOCK_SET(USE(0, WRITE), USE(1, WRITE)) };

static __attribute__((destructor)) void free_logs(void)
{
	for (uint32_t cpu = 0; cpu < CPUS; cpu++)
		g_free(context_of(cpu)->wait_log);
}

static void give_logs(void)
{
	for (uint32_t cpu = 0; cpu < CPUS; cpu++)
		context_of(cpu)->wait_log = g_malloc0(spile_wait_log_size());
}

static void finish(struct spile_context *c)
{
	end_hit(c);
	spile_end_waits(c);
}

/* Checks the counts at `place`, and that every other place has none. */
static void check_waits(uint32_t place, int64_t hits, int64_t skipped)
{
	struct spile_waits waits = { 0 };

	for (; spile_sum_waits(&waits); waits = (struct spile_waits){ waits.place + 1 }) {
		describe("place %u", (uint32_t)waits.place);
		check("hits that waited", (int64_t)waits.hits, waits.place == place ? hits : 0);
		check("skipped hits", (int64_t)waits.skipped, waits.place == place ? skipped : 0);
	}
	check("places", (int64_t)waits.place, LOCKS + LISTED_ARRAYS * SPILE_ARRAY_WAITS);
}

static void release_the_holder(void)
{
	finish(context_of(1));
}

CASE(only_hits_that_wait_are_counted_and_at_the_lock_in_their_way)
{
	const struct spile_lock_set reading = { LOCK_SET(USE(1, READ)) };

	give_logs();
	open_locks(&reading);
	spile_lock(context_of(1), &both);
	check_waits(1, 0, 0);
	finish(context_of(1));

	spile_lock(context_of(1), &second);
	for (uint32_t cpu = 2; cpu < CPUS; cpu++) {
		spile_lock(context_of(cpu), &both);
		finish(context_of(cpu));
	}
	check_waits(1, 2, 2);
	platform.on_spin = release_the_holder;
	check("the hit gets its locks", spile_lock(context_of(2), &both), true);
	check_waits(1, 3, 2);
}

static bool run_a_hit_within_the_pause(void)
{
	static uint32_t pauses;
	struct spile_context inner = *context_of(0);

	inner.is_within_pause = true;
	spile_use_spare_shares(&inner);
	platform.can_pause = false;
	spile_lock(&inner, &second);
	finish(&inner);
	platform.can_pause = true;
	if (++pauses == 3)
		release_the_holder();
	return true;
}

CASE(hit_that_pauses_and_tries_again_is_counted_once)
{
	give_logs();
	spile_lock(context_of(1), &second);
	platform.long_hit_holds_locks = platform.can_pause = true;
	platform.on_pause = run_a_hit_within_the_pause;
	check("the hit gets its lock", spile_lock(context_of(0), &second), true);
	check_waits(1, 1 + 3, 3);
}

CASE(waits_for_any_stripe_are_counted_for_its_array)
{
	static struct spile_stripe stripes[SPILE_STRIPES];
	const struct spile_lock_set one_key = { .stripe_count = 1,
						.stripe_modes = { SPILE_LOCK_WRITE } };

	give_logs();
	listed_arrays[1].stripes = stripes;
	for (uint32_t number = 0; number < SPILE_STRIPES; number += SPILE_STRIPES - 1) {
		context_of(0)->stripes[0] = context_of(1)->stripes[0] = &stripes[number].lock;
		spile_lock(context_of(1), &one_key);
		spile_lock(context_of(0), &one_key);
		finish(context_of(0));
		finish(context_of(1));
	}
	check_waits(spile_first_wait_place(LOCKS, 1) + SPILE_WAIT_AT_STRIPES, 2, 2);
}

static void release_the_latch(void)
{
	if (spins % 10 == 0)
		unlatch_store(listed_arrays[1].store);
}

CASE(waits_for_a_latch_are_counted_for_its_array)
{
	static struct array_store store;

	give_logs();
	listed_arrays[1].store = &store;
	spile_latch_store(context_of(1), &store);
	platform.on_spin = release_the_latch;
	check("the hit gets the latch", spile_latch_store(context_of(0), &store), true);
	check_waits(spile_first_wait_place(LOCKS, 1) + SPILE_WAIT_AT_LATCH, 1, 0);
}
