/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cycles that handlers take: for the overload check, and for -t. */
#pragma once

#include "runtime/common/control.h"
#include "runtime/kernel/script.h"

#include <linux/types.h>

struct cpu_timing {
	s32 until_sample; /* each hit subtracts its probe's `timing`, and is timed at 0 or below */
	u32 busy_intervals; /* how many intervals in a row were over the threshold */
	bool times_every_hit; /* the last interval's estimate was over the threshold */
	u64 interval_start; /* in cycles */
	u64 measured, estimated; /* the cycles of this interval's timed hits, and of its others */
	struct spile_probe_times *by_probe; /* NULL without -t */
};

/* Times the handler, and checks for overload. Returns whether the handler ran to its end. */
bool spile_call_timed(struct spile_context *c, const struct spile_probe *probe);
