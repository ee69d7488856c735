// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The overload check ends a run whose handlers take more than a threshold of cycles in an interval,
 * on one CPU.
 *
 * Reading the clock would cost more than many a handler, so those that cannot loop are timed only
 * now and then, and each sample stands for the hits since the last. One stall of the CPU within a
 * sample makes that estimate wild. So an estimate never ends a run: it only has every hit timed,
 * and the run ends on what was measured.
 */
#include "arch_cpu.h"
#include "runtime/kernel/containers/waits.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/outcome.h"

enum {
	/* A prime, so that probes that fire in a cycle are all seen. */
	HITS_PER_SAMPLE = 61,
	/* A single busy interval could be a stall of the CPU, which is not the script's doing. */
	BUSY_INTERVALS_FOR_OVERLOAD = 2,
};

static bool allows_task_overhead __read_mostly;

/* A hit in a task delays only the task that caused it, and the scheduler charges that one for it.
 * So such hits cannot starve a CPU, though they can make a program many times slower. */
void spile_allow_task_overhead(struct spile_context *c)
{
	allows_task_overhead = true;
}

static void check_overload(struct spile_context *c, struct cpu_timing *timing, u64 now)
{
	const u64 measured = timing->measured;

	if (now - timing->interval_start < spile_script.overload_interval)
		return;
	timing->times_every_hit = measured + timing->estimated > spile_script.overload_threshold;
	timing->busy_intervals =
		measured > spile_script.overload_threshold ? timing->busy_intervals + 1 : 0;
	timing->interval_start = now;
	timing->measured = 0;
	timing->estimated = 0;
	if (timing->busy_intervals < BUSY_INTERVALS_FOR_OVERLOAD || spile_run_is(RUN_EXITING))
		return;
	spile_fail(
		c,
		"probe overhead (%llu cycles) exceeded threshold (%llu cycles) in last %llu cycles",
		measured, spile_script.overload_threshold, spile_script.overload_interval);
	spile_advise(
		c,
		"raise that with -DSTP_OVERLOAD_THRESHOLD=N, or turn it off with -DSTP_NO_OVERLOAD");
	spile_fail_run(c);
	c->pending = 0;
}

bool spile_call_timed(struct spile_context *c, const struct spile_probe *probe)
{
	struct cpu_timing *timing = &handler_state_of(c)->timing;
	const u64 start = arch_cycles();
	const bool completed = handler_call(c, probe);
	const u64 now = arch_cycles();
	const u64 spent = now - start;

	if (timing->by_probe) {
		spile_probe_times_merge(&timing->by_probe[probe->number],
					&(struct spile_probe_times){
						.hits = 1, spent, spent, spent, spent * spent });
		spile_end_waits(c);
	}
	if (probe->context == SPILE_IN_SLEEPABLE)
		return completed;
	if (!allows_task_overhead || !in_task()) {
		timing->measured += spent;
		if (probe->timing != SPILE_TIMED_ALWAYS && !timing->times_every_hit)
			timing->estimated += spent * (HITS_PER_SAMPLE - 1);
	}
	check_overload(c, timing, now);
	if (probe->timing == SPILE_TIMED_ALWAYS)
		timing->until_sample += SPILE_TIMED_ALWAYS;
	else
		timing->until_sample = HITS_PER_SAMPLE;
	if (timing->times_every_hit)
		timing->until_sample = 1;
	return completed;
}
