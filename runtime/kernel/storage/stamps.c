// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The stamps that keep a striped array's order of insertion (containers/stripes.h). They come from
 * a clock that all CPUs agree on, which writes nothing. Only if that is too coarse to tell two hits
 * apart do they come from a counter.
 */
#include "runtime/kernel/storage/stamps.h"

#include "runtime/kernel/script.h"

#include <linux/atomic.h>
#include <linux/kernel.h>
#include <linux/ktime.h>

static bool has_fine_clock __read_mostly;
static atomic64_t counter;

void spile_stamps_init(void)
{
	has_fine_clock = ktime_get_resolution_ns() < NSEC_PER_USEC;
}

uint64_t spile_insertion_stamp(struct spile_context *c)
{
	const u64 now = has_fine_clock ? ktime_get_mono_fast_ns() : atomic64_inc_return(&counter);

	c->last_stamp = max(now, c->last_stamp + 1);
	return c->last_stamp;
}
