/* The cycles that handlers take: for the overload check, and for -t. */
#pragma once

#include "runtime/common/control.h"
#include "runtime/kernel/script.h"

#include <linux/types.h>

struct cpu_timing {
	s32 until_sample;
	u32 busy_intervals; /* in a row */
	u64 last_sample;
	u64 interval_start, interval_spent;
	struct spile_probe_times *by_probe; /* NULL without -t */
};

/* Runs the handler, and counts its cycles. Returns whether it ran to its end. */
bool spile_call_timed(struct spile_context *c, const struct spile_probe *probe);
