/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cycles that handlers take: for the overload check, and for -t. */
#pragma once

#include "runtime/common/control.h"
#include "runtime/kernel/script.h"

#include <linux/types.h>

struct cpu_timing {
	s32 until_sample;
	u32 busy_intervals; /* in a row */
	bool times_every_hit; /* since the last interval seemed busy */
	u64 interval_start;
	u64 measured, estimated; /* the cycles of this interval's timed hits, and of its others */
	struct spile_probe_times *by_probe; /* NULL without -t */
};

/* Runs the handler, and counts its cycles. Returns whether it ran to its end. */
bool spile_call_timed(struct spile_context *c, const struct spile_probe *probe);
