/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Aggregates. Part of script.h.
 *
 * One is a list of tallies, by CPU. A handler writes only its own CPU's, and a reader merges them
 * all. In an array, a CPU's tally is NULL until it has a value, and a missing key has no list.
 */
#pragma once

#include "runtime/common/histogram.h"
#include "runtime/common/values.h"

struct spile_tally {
	int64_t count, sum, least, most;
	int64_t mean, squares; /* Welford's running figures, scaled by the shift */
	int64_t buckets[];
};

struct spile_aggregate_shape {
	uint32_t statistics; /* a bit for each that the script reads */
	uint32_t shift;
	bool in_array;
	struct spile_histogram histogram; /* with no buckets if there is none */
};

/* A global that is one aggregate. */
struct spile_aggregate {
	const struct spile_aggregate_shape *shape;
	struct spile_tally **tallies;
};

SPILE_INLINE void spile_accumulate(const struct spile_aggregate_shape *shape,
				   struct spile_tally *tally, int64_t value)
{
	const int64_t count = ++tally->count;

	if (shape->statistics & (1 << SPILE_SUM | 1 << SPILE_AVERAGE | 1 << SPILE_VARIANCE))
		tally->sum += value;
	if (shape->statistics & 1 << SPILE_MIN && (count == 1 || value < tally->least))
		tally->least = value;
	if (shape->statistics & 1 << SPILE_MAX && (count == 1 || value > tally->most))
		tally->most = value;
	if (shape->statistics & 1 << SPILE_VARIANCE) {
		const int64_t scaled = (int64_t)((uint64_t)value << shape->shift);
		const int64_t distance = scaled - tally->mean;

		tally->mean += distance / count;
		tally->squares += distance * (scaled - tally->mean);
	}
	if (shape->histogram.bucket_count)
		tally->buckets[spile_histogram_bucket(&shape->histogram, value)]++;
}

/* All but the count and the sum fail for an aggregate that is empty. */
int64_t spile_extract(struct spile_context *c, const struct spile_aggregate_shape *shape,
		      struct spile_tally *const *tallies, enum spile_statistic statistic);
int64_t spile_extract_bucket(struct spile_context *c, const struct spile_aggregate_shape *shape,
			     struct spile_tally *const *tallies, int64_t bucket);
void spile_print_histogram(struct spile_context *c, const struct spile_aggregate_shape *shape,
			   struct spile_tally *const *tallies, uint32_t format);
void spile_sprint_histogram(struct spile_context *c, const struct spile_aggregate_shape *shape,
			    struct spile_tally *const *tallies, struct spile_string *result);
void spile_aggregate_clear(struct spile_context *c, struct spile_aggregate *aggregate);
