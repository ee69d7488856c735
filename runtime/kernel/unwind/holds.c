// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The log of the times for which Spile itself has held threads up, so that a profiler can leave
 * them out. A thread that waits for a held one loses that time too, and gets an entry of its own.
 *
 * The log is a ring, which any CPU writes without a lock. An entry's thread is 0 while the entry is
 * being written, and a reader that races with its reuse misjudges that one hold at worst.
 */
#include "runtime/kernel/unwind/holds.h"

#include "runtime/kernel/script.h"

#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>

enum {
	HOLDS = 1024,
	WORK_PER_HOLD = 8,
};

static struct hold {
	pid_t thread;
	bool is_passed; /* the thread only waited for one that was held */
	u64 start, end; /* by CLOCK_MONOTONIC. The end is U64_MAX while the hold lasts */
} holds[HOLDS];

/* Only a hold writes these, so the usual wait, which overlaps none, reads a line that stays put. */
static struct {
	atomic_t count, open;
	atomic64_t latest_end;
} ____cacheline_aligned summary;

static struct hold *add(pid_t thread, u64 start, u64 end, bool is_passed)
{
	struct hold *hold = &holds[(u32)atomic_fetch_inc(&summary.count) % HOLDS];

	WRITE_ONCE(hold->thread, 0);
	smp_wmb();
	WRITE_ONCE(hold->is_passed, is_passed);
	WRITE_ONCE(hold->start, start);
	WRITE_ONCE(hold->end, end);
	smp_store_release(&hold->thread, thread);
	return hold;
}

struct hold *spile_hold_begin(void)
{
	atomic_inc(&summary.open);
	return add(current->pid, ktime_get_mono_fast_ns(), U64_MAX, false);
}

void spile_hold_end(struct hold *hold)
{
	const u64 now = ktime_get_mono_fast_ns();

	if (READ_ONCE(hold->thread) == current->pid)
		WRITE_ONCE(hold->end, now);
	atomic64_set(&summary.latest_end, now);
	atomic_dec_return_release(&summary.open);
}

static u64 time_held(struct spile_context *c, pid_t thread, u64 since, u64 until)
{
	u32 count;
	u64 total = 0;

	if (!atomic_read_acquire(&summary.open) && atomic64_read(&summary.latest_end) <= since)
		return 0;
	count = min_t(u32, atomic_read(&summary.count), HOLDS);
	spile_charge(c, count * WORK_PER_HOLD);
	for (const struct hold *hold = holds; hold < holds + count; hold++) {
		u64 start, end;

		if (smp_load_acquire(&hold->thread) != thread)
			continue;
		start = max_t(u64, READ_ONCE(hold->start), since);
		end = min_t(u64, READ_ONCE(hold->end), until);
		total += end > start ? end - start : 0;
	}
	return total ? min(total, until - since) : 0;
}

int64_t spile_time_held(struct spile_context *c, int64_t since, int64_t until)
{
	const struct task_struct *task = c->task;

	return time_held(c, task->pid, since, until);
}

/* Examples that run together each tell of the same wake-up, which must count once. */
static bool was_passed(struct spile_context *c, pid_t thread, u64 since)
{
	const u32 count = min_t(u32, atomic_read(&summary.count), HOLDS);

	spile_charge(c, count * WORK_PER_HOLD);
	for (const struct hold *hold = holds; hold < holds + count; hold++)
		if (smp_load_acquire(&hold->thread) == thread && READ_ONCE(hold->is_passed) &&
		    READ_ONCE(hold->end) > since)
			return true;
	return false;
}

void spile_pass_holds(struct spile_context *c, int64_t thread, int64_t since, int64_t now)
{
	const u64 lost = in_task() ? time_held(c, current->pid, since, now) : 0;

	if (!lost || was_passed(c, thread, since))
		return;
	add(thread, now - lost, now, true);
	atomic64_set(&summary.latest_end, now);
}
