/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes profiles from a timeline's rows, so that it has the same reports as a live profiler. */
#pragma once

#include "runtime/user/stream/definitions.h"
#include "runtime/user/timeline/timeline.h"

#define CPU_PROFILE "cpu"
#define OFF_CPU_PROFILE "off-CPU"

/* The tables from which those two are made, and those that a report of trace events shows. */
#define PROFILED_TABLES (TABLE_BIT(TABLE_SAMPLES) | TABLE_BIT(TABLE_WAITS))
#define STATE_TABLES (TABLE_BIT(TABLE_RUNS) | TABLE_BIT(TABLE_WAITS) | TABLE_BIT(TABLE_MARKS))

/* What a timeline's profiles are made from and go into. */
struct timeline_profiler {
	struct timeline *timeline;
	const struct definitions *definitions;
	struct profiles *profiles;
};

struct timeline_weight {
	uint32_t owner;
	int32_t stack;
	uint32_t note; /* a text, or 0 */
	uint32_t is_idle;
	int64_t amount;
};

/* The path of the owner's process and that stack. */
const struct call_path *timeline_path(const struct timeline_profiler *profiler, uint32_t owner,
				      int32_t stack);
void timeline_add_profile(const struct timeline_profiler *profiler, const char *name,
			  const char *unit);
void timeline_add_weight(const struct timeline_profiler *profiler, const char *profile,
			 const struct timeline_weight *weight);

/* These add what the examples cpu and offcpu would have found in the chosen range and threads. */
void timeline_profile_cpu(const struct timeline_profiler *profiler);
void timeline_profile_off_cpu(const struct timeline_profiler *profiler);
/* Adds each of those two that was recorded, unless the script made a profile of that name itself.
 */
void timeline_profile_all(const struct timeline_profiler *profiler);
