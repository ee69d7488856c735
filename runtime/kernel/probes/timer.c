// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Interval timers.
 *
 * A timer expires in a hard interrupt. One whose handler is a report, which may take long, hands
 * its hit to a soft interrupt, where that can pause (see core/long_hit.c).
 */
#include "runtime/kernel/compat/kernel.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/memory.h"
#include "runtime/kernel/core/provider.h"

#include <linux/prandom.h>
#include <linux/random.h>

enum {
	/*
	 * However the spread falls, and however slow the handler, the CPU gets this long to itself.
	 */
	SHORTEST_PAUSE = 20 * NSEC_PER_USEC,
	POSTPONEMENT = 200 * NSEC_PER_USEC,
	/* A real-time task can hold soft interrupts back, and must not stop every timer by that. */
	LONGEST_WAIT_FOR_A_TURN = 100 * NSEC_PER_MSEC,
};

enum delay {
	DELAY_NONE,
	DELAY_FOR_TURN, /* also while its handler runs */
	DELAY_FOR_LOCKS,
};

struct interval_timer {
	struct hrtimer hard, soft;
	ktime_t due; /* a hit that is postponed does not move the later ones */
	enum delay delay;
	const struct spile_probe *probe;
	struct rnd_state random;
};

static struct interval_timer *timers;
static u32 timer_count;
static bool has_reports;

static s64 next_interval(struct interval_timer *timer)
{
	const struct spile_timer_details *details = timer->probe->details;
	const s64 interval = details->interval, spread = details->spread;
	u64 random;

	if (!spread)
		return interval;
	prandom_bytes_state(&timer->random, &random, sizeof(random));
	return max_t(s64, interval - spread + random % (2 * spread + 1), SHORTEST_PAUSE);
}

/*
 * Runs the handler, and returns the time of the next hit. Hits that were missed meanwhile are
 * dropped.
 */
static ktime_t run(struct interval_timer *timer)
{
	s64 interval, lateness;

	spile_run_atomic(timer->probe, NULL, NULL);
	WRITE_ONCE(timer->delay, DELAY_NONE);
	interval = next_interval(timer);
	lateness = max_t(s64, ktime_get() + SHORTEST_PAUSE - timer->due, 0);
	return timer->due += (lateness / interval + 1) * interval;
}

/*
 * Whether `other` must run before `timer`. A hit that is paused has had its turn. One that waits
 * for locks holds back only the reports, which would otherwise start the moment that the locks are
 * free.
 */
static bool goes_before(const struct interval_timer *other, const struct interval_timer *timer)
{
	const struct spile_context *paused = raw_cpu_read(spile_atomic_states->paused);
	const enum delay delay = READ_ONCE(other->delay);

	if (delay == DELAY_NONE || (paused && paused->probe == other->probe) ||
	    (delay == DELAY_FOR_LOCKS && !timer->probe->is_report))
		return false;
	return other->due != timer->due ? other->due < timer->due : other < timer;
}

/* Hits start in the order in which they were due, so that one which calls exit() comes after the
 * report of the same instant. A hit also waits, and is not skipped, for a long one's locks. */
static enum delay reason_to_wait(const struct interval_timer *timer)
{
	if (spile_locks_await_long_hit(timer->probe->locks))
		return DELAY_FOR_LOCKS;
	for (u32 i = 0; has_reports && i < timer_count; i++)
		if (goes_before(&timers[i], timer) &&
		    ktime_get() - timer->due < LONGEST_WAIT_FOR_A_TURN)
			return DELAY_FOR_TURN;
	return DELAY_NONE;
}

static enum hrtimer_restart on_hard_expiry(struct hrtimer *hard)
{
	struct interval_timer *timer = container_of(hard, struct interval_timer, hard);
	const enum delay delay = reason_to_wait(timer);

	if (spile_run_is(RUN_EXITING))
		return HRTIMER_NORESTART;
	WRITE_ONCE(timer->delay, delay ?: DELAY_FOR_TURN);
	if (!delay && timer->probe->is_report) {
		hrtimer_start(&timer->soft, 0, HRTIMER_MODE_REL_PINNED_SOFT);
		return HRTIMER_NORESTART;
	}
	hrtimer_set_expires(hard, delay ? ktime_get() + POSTPONEMENT : run(timer));
	return HRTIMER_RESTART;
}

/* The timer stays on its CPU, as the others do, which keeps them in order. */
static enum hrtimer_restart on_soft_expiry(struct hrtimer *soft)
{
	struct interval_timer *timer = container_of(soft, struct interval_timer, soft);

	hrtimer_start(&timer->hard, run(timer), HRTIMER_MODE_ABS_PINNED_HARD);
	return HRTIMER_NORESTART;
}

static int arm(const struct spile_probe_group *group)
{
	timers = spile_allocate_zeroed(group->count, sizeof(*timers));
	if (!timers)
		return -ENOMEM;
	timer_count = group->count;
	for (u32 i = 0; i < group->count; i++) {
		timers[i].probe = &group->probes[i];
		has_reports |= group->probes[i].is_report;
		prandom_seed_state(&timers[i].random, get_random_u64());
		compat_hrtimer_setup(&timers[i].hard, on_hard_expiry, HRTIMER_MODE_ABS_HARD);
		compat_hrtimer_setup(&timers[i].soft, on_soft_expiry, HRTIMER_MODE_REL_SOFT);
	}
	return 0;
}

static void start(const struct spile_probe_group *group, bool triggers)
{
	for (struct interval_timer *timer = timers; timer < timers + group->count; timer++) {
		if (timer->probe->is_trigger != triggers)
			continue;
		timer->due = ktime_get() + next_interval(timer);
		hrtimer_start(&timer->hard, timer->due, HRTIMER_MODE_ABS_HARD);
	}
}

/*
 * Each of the two hrtimers starts the other, but the hard one no longer does once the run is
 * ending.
 */
static void disarm(const struct spile_probe_group *group)
{
	for (u32 i = 0; timers && i < group->count; i++) {
		hrtimer_cancel(&timers[i].hard);
		hrtimer_cancel(&timers[i].soft);
		hrtimer_cancel(&timers[i].hard);
	}
	kvfree(timers);
}

const struct spile_provider spile_timer_provider = { .arm = arm, .start = start, .disarm = disarm };
