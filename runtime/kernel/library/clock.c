// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * CLOCK_MONOTONIC and CLOCK_REALTIME, in any context.
 *
 * A script that measures latencies reads a clock at every hit, and the kernel's NMI-safe accessors
 * take over twice the instructions that the arithmetic needs. So this file keeps a copy of the
 * timekeeper's figures, as the vDSO and KVM do, and reads the processor's counter itself. The
 * kernel hands the figures over at each update, so both ways give the same nanosecond.
 *
 * A reader never waits. It calls the kernel's accessor instead if the copy is being written, if the
 * kernel's clock source is another one, or if the counter is not shortly after the last update.
 */
#include "arch_cpu.h"
#include "runtime/kernel/core/provider.h"

#include <linux/pvclock_gtod.h>
#include <linux/seqlock.h>
#include <linux/suspend.h>
#include <linux/timekeeper_internal.h>

/* The members are named as in the kernel's struct tk_read_base. */
static struct {
	seqcount_t sequence;
	u32 shift;
	u64 max_cycles; /* the copy serves for fewer cycles than this after `cycle_last` */
	u64 cycle_last, mult, xtime_nsec;
	ktime_t base, base_real;
} ____cacheline_aligned copy = { .sequence = SEQCNT_ZERO(copy.sequence) };

/* The kernel's clocks stand still while the machine is suspended, but the counter may not. */
static bool is_suspending;

/* The kernel calls this under the timekeeper's lock, so there is one writer at a time. */
static int on_update(struct notifier_block *block, unsigned long was_set, void *data)
{
	const struct timekeeper *keeper = data;
	const struct tk_read_base *source = &keeper->tkr_mono;
	const bool is_usable = arch_is_counter_clock(source->clock) && !READ_ONCE(is_suspending);

	raw_write_seqcount_begin(&copy.sequence);
	copy.max_cycles = is_usable ? source->clock->max_cycles : 0;
	copy.shift = source->shift;
	copy.cycle_last = source->cycle_last;
	copy.mult = source->mult;
	copy.xtime_nsec = source->xtime_nsec;
	copy.base = source->base;
	copy.base_real = source->base + keeper->offs_real;
	raw_write_seqcount_end(&copy.sequence);
	return NOTIFY_OK;
}

/* The timekeeper makes one more update as it is suspended, and that update sees the flag. */
static int on_power_event(struct notifier_block *block, unsigned long event, void *unused)
{
	WRITE_ONCE(is_suspending, event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
					  event == PM_RESTORE_PREPARE);
	return NOTIFY_OK;
}

static __always_inline u64 read_clock(const ktime_t *base, u64 (*ask_kernel)(void))
{
	const u32 sequence = raw_seqcount_begin(&copy.sequence);
	const u64 max_cycles = copy.max_cycles;
	u64 cycles, time;

	if (!max_cycles)
		return ask_kernel();
	cycles = arch_read_counter() - copy.cycle_last;
	if (unlikely(cycles >= max_cycles))
		return ask_kernel();
	time = *base + ((cycles * copy.mult + copy.xtime_nsec) >> (copy.shift & 63));
	return unlikely(read_seqcount_retry(&copy.sequence, sequence)) ? ask_kernel() : time;
}

int64_t spile_monotonic_time(struct spile_context *c)
{
	return read_clock(&copy.base, ktime_get_mono_fast_ns);
}

int64_t spile_real_time(struct spile_context *c)
{
	return read_clock(&copy.base_real, ktime_get_real_fast_ns);
}

static struct notifier_block update_notifier = { .notifier_call = on_update };
static struct notifier_block power_notifier = { .notifier_call = on_power_event };

static int follow_timekeeper(void)
{
	return register_pm_notifier(&power_notifier) ?:
		       pvclock_gtod_register_notifier(&update_notifier);
}

/* The kernel passes over a notifier that is not registered. */
static void leave_timekeeper(void)
{
	pvclock_gtod_unregister_notifier(&update_notifier);
	unregister_pm_notifier(&power_notifier);
	WRITE_ONCE(copy.max_cycles, 0);
}

const struct spile_facility spile_clock = { .create = follow_timekeeper,
					    .destroy = leave_timekeeper };
