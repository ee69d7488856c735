/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Aggregates, the values that <<< adds to. This header is part of script.h, so that <<< is compiled
 * inline and keeps only the statistics that the script reads.
 *
 * An aggregate is a list of tallies, one for each CPU. A handler writes only its own CPU's tally,
 * with no atomics, and a reader merges them all while locks.c keeps the writers out. In an array, a
 * CPU has no tally until it adds a value, and a missing key has a NULL list. tallies.h says where
 * the tallies lie.
 */
#pragma once

#include "runtime/common/histogram.h"
#include "runtime/common/values.h"

/* One CPU's part of an aggregate. All zeros is an empty one. Unused fields at its end are cut off.
 */
struct spile_tally {
	int64_t count, sum, least, most;
	union {
		struct {
			int64_t mean, squares; /* Welford's figures, scaled by the shift */
		};
		uint64_t sum_of_squares[2]; /* the low word first */
	};
	int64_t buckets[]; /* any struct spile_sketch follows them */
};

struct spile_aggregate_shape {
	uint32_t statistics; /* a bit for each that the script reads */
	uint32_t shift; /* @variance's: values are scaled by this power of two, for precision */
	bool in_array; /* its list of tallies is an entry's, and its variance is rounded differently
			*/
	bool has_sketch; /* for @percentile, which needs the bits of @min and @max too */
	struct spile_histogram histogram; /* with no buckets if there is none */
};

/* A global that is one aggregate. */
struct spile_aggregate {
	const struct spile_aggregate_shape *shape;
	struct spile_tally **tallies; /* by `c->cpu` */
};

/* A @variance has the first claim to the fields. */
SPILE_INLINE bool spile_sums_squares(const struct spile_aggregate_shape *shape)
{
	return shape->statistics & (1 << SPILE_LOW_SQUARES | 1 << SPILE_HIGH_SQUARES) &&
	       !(shape->statistics & 1 << SPILE_VARIANCE);
}

/* Adds the square of any value to a tally's `sum_of_squares`. */
void spile_add_wide_square(struct spile_tally *tally, int64_t value);

SPILE_INLINE void spile_add_square(struct spile_tally *tally, int64_t value)
{
	uint64_t *const sum = tally->sum_of_squares;

	if (spile_unlikely((uint64_t)value >> 32))
		spile_add_wide_square(tally, value);
	else
		sum[1] +=
			__builtin_add_overflow(sum[0], (uint64_t)value * (uint64_t)value, &sum[0]);
}

/* The <<< operator. */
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
	if (spile_sums_squares(shape))
		spile_add_square(tally, value);
	if (shape->histogram.bucket_count)
		tally->buckets[spile_histogram_bucket(&shape->histogram, value)]++;
}

/* These merge the tallies. All but @count and @sum raise an error for an empty aggregate. */
int64_t spile_extract(struct spile_context *c, const struct spile_aggregate_shape *shape,
		      struct spile_tally *const *tallies, enum spile_statistic statistic);
int64_t spile_extract_bucket(struct spile_context *c, const struct spile_aggregate_shape *shape,
			     struct spile_tally *const *tallies, int64_t bucket);
/* Puts the counts in the record, for spile-run to draw. */
void spile_print_histogram(struct spile_context *c, const struct spile_aggregate_shape *shape,
			   struct spile_tally *const *tallies, uint32_t format);
void spile_sprint_histogram(struct spile_context *c, const struct spile_aggregate_shape *shape,
			    struct spile_tally *const *tallies, struct spile_string *result);
/* The delete statement, for a global aggregate. */
void spile_aggregate_clear(struct spile_context *c, struct spile_aggregate *aggregate);
