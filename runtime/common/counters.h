/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a module counts during a run: errors, losses, times and waits. spile-run reads the
 * counts when the run has ended. Covered by SPILE_FORMAT_VERSION. */
#pragma once

#include "runtime/common/types.h"

/* Why an event never reached a probe's handler. */
enum spile_miss_cause {
	SPILE_MISSED_NESTED, /* it came inside another kprobe */
	SPILE_MISSED_RETURN_SLOT, /* the return probe had no free instance for the call */
	SPILE_MISSED_TOO_DEEP, /* the thread had too many probed returns pending */
	SPILE_MISSED_ENTRY, /* nothing was kept from the entry of the call that returned */
	SPILE_MISS_CAUSES,
	/* A tail call returned to code that cannot be probed. The format fixes the number of
	 * causes, so probes in programs, which are never nested, reuse that counter. */
	SPILE_MISSED_RETURN_SITE = SPILE_MISSED_NESTED,
};

/* What else kept a probe from firing. These stand in place of an errno, and are above them all. */
enum spile_trouble {
	SPILE_SEMAPHORE_NOT_RAISED = 1 << 24, /* in some process */
	SPILE_NO_SUCH_PROCESS = 2 << 24, /* as process(PID) names */
	/* These two have the number of the probe's file in the bits of SPILE_TROUBLED_FILE. */
	SPILE_NEVER_MAPPED = 3 << 24,
	SPILE_MAPPED_BY_OTHERS = 4 << 24, /* by no process that the probe is for */
	SPILE_TROUBLED_FILE = (1 << 24) - 1,
	SPILE_REPEAT_NOT_WATCHED = 5 << 24, /* see probes/repeats.h */
	SPILE_NEVER_DEFINED = 6 << 24, /* no mapped file had a function of process.defining() */
};

struct spile_probe_losses {
	uint32_t probe; /* its number in the metadata */
	int32_t failure; /* the errno with which the probe could not be armed, a trouble, or 0 */
	uint64_t misses[SPILE_MISS_CAUSES];
};

/* Why a hit reached the runtime, but its handler did not run. */
enum spile_skip_cause {
	SPILE_SKIPPED_NESTED, /* it came inside another handler */
	SPILE_SKIPPED_LOCKED, /* a global's lock was not free in time */
	SPILE_SKIP_CAUSES,
};

struct spile_totals {
	uint64_t errors;
	uint64_t suppressed_errors; /* by --suppress-handler-errors */
	uint64_t lost_records; /* for want of room in a ring */
	uint64_t cut_records; /* at SPILE_RECORD_LARGEST */
	uint64_t skipped[SPILE_SKIP_CAUSES];
};

/* The CPUs that came online when there was no memory for their state. */
struct spile_cpu_losses {
	uint64_t cpus;
	uint64_t hits; /* that came on them, and did not run */
};

/* What one probe's handler took under -t, in cycles. */
struct spile_probe_times {
	uint64_t probe; /* its number in the metadata */
	uint64_t hits, least, most, sum, sum_of_squares;
};

static inline void spile_probe_times_merge(struct spile_probe_times *total,
					   const struct spile_probe_times *part)
{
	if (part->hits && (!total->hits || part->least < total->least))
		total->least = part->least;
	if (part->most > total->most)
		total->most = part->most;
	total->hits += part->hits;
	total->sum += part->sum;
	total->sum_of_squares += part->sum_of_squares;
}

/* The hits that had to wait at one place, under -t. */
struct spile_waits {
	uint64_t place; /* its number in the metadata */
	uint64_t hits;
	uint64_t skipped; /* those of them whose wait ran out */
};

/* The places are the globals' locks, by their numbers, and then these for each array. */
enum spile_array_wait {
	SPILE_WAIT_AT_STRIPES,
	SPILE_WAIT_AT_LATCH,
	SPILE_ARRAY_WAITS,
};

/* With the count of arrays for `array_number`, it gives the count of places. */
static inline uint32_t spile_first_wait_place(uint32_t lock_count, uint32_t array_number)
{
	return lock_count + array_number * SPILE_ARRAY_WAITS;
}
