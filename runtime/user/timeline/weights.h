/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes profiles from a timeline's rows, so that it has the same reports as a live profiler. */
#pragma once

#include "runtime/user/stream/definitions.h"
#include "runtime/user/timeline/timeline.h"

/* The tables from which cpu and off-CPU are made, and those that a report of trace events shows. */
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
	/* The amount is spread evenly over this time. If the two are equal, it counts whole in any
	 * range that has that moment. */
	int64_t start, end;
};

struct weight_visitor {
	void (*take)(void *data, const struct timeline_weight *weight);
	void *data;
};

/* Gives each weight of one profile, with its time. Most reports want only their sums, but a page
 * keeps every one, so that it can be narrowed to any range. */
struct weight_source {
	const char *name, *unit;
	bool is_in_nanoseconds; /* the amounts are, while the profile's sums are in microseconds */
	/* The sources of this file give each thread's weights together, in the order of time. */
	bool (*visit)(const struct weight_source *source, struct timeline *timeline,
		      struct weight_visitor visitor, GError **error);
	void *data;
};

/* The first two give what the examples cpu and offcpu would have found in the chosen range and
 * threads. */
extern const struct weight_source cpu_weights, off_cpu_weights, critical_path_weights;

/* A wait's part of off-CPU. Its amount is 0 if it has none. */
struct timeline_weight timeline_weigh_wait(struct timeline *timeline, const struct wait_row *wait);

/* The path of the owner's process, that stack and that note. */
const struct call_path *timeline_weight_path(const struct timeline_profiler *profiler,
					     const struct timeline_weight *weight);
const struct call_path *timeline_path(const struct timeline_profiler *profiler, uint32_t owner,
				      int32_t stack);

/* Adds the source's profile. The source must last until the reports have been written. */
bool timeline_profile(const struct timeline_profiler *profiler, const struct weight_source *source,
		      GError **error);
/* Adds cpu and off-CPU if they were recorded, unless the script made a profile of that name itself.
 */
void timeline_profile_all(const struct timeline_profiler *profiler);
