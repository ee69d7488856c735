/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The quantile sketch behind @percentile. This header is part of script.h, so that <<< is compiled
 * inline. Only an aggregate whose percentiles are read has sketches, one at the end of each tally.
 *
 * A sketch is a log-linear histogram. Each power of two is a row of 32 equal buckets, so a bucket's
 * middle is within 1/64 of any value in it, and values from -64 to 63 have a bucket each. Negative
 * values mirror the others. Counts have 64 bits, like @count, and merging is plain addition.
 *
 * All the rows would take 30 KB, yet real values fall in few of them. So a sketch is a tree of two
 * levels, whose nodes come as they are first needed: a directory points to the pages of 30 rows,
 * and a page has one row's counts. Every node is 256 bytes, and is written by one CPU only.
 *
 * - A global aggregate's tally is followed by room for all the nodes, so it never lacks one.
 * - An array's tallies take nodes from a pool, which grows like the array's other pools. If that
 *   has none, <<< does not fail, since the other statistics are still exact. The sketch counts the
 *   value as lost, and @percentile then raises an error rather than give a wrong answer.
 * - Deleting an entry retires its directories with their pages still attached, so that the time
 *   does not depend on the values. Retired nodes are used again before the pool's.
 */
#pragma once

#include "runtime/kernel/containers/aggregate.h"

enum {
	SPILE_SKETCH_COLUMN_BITS = 5,
	SPILE_SKETCH_COLUMNS = 1 << SPILE_SKETCH_COLUMN_BITS,
	SPILE_ROWS_IN_DIRECTORY = 30,
	SPILE_SKETCH_DIRECTORIES = 4,
	SPILE_SKETCH_ROWS = SPILE_SKETCH_DIRECTORIES * SPILE_ROWS_IN_DIRECTORY,
	SPILE_SKETCH_ZERO_BUCKET = SPILE_SKETCH_ROWS / 2 * SPILE_SKETCH_COLUMNS,
	SPILE_MOST_SKETCH_NODES = SPILE_SKETCH_DIRECTORIES + SPILE_SKETCH_ROWS,
	SPILE_NODES_FOR_A_VALUE = 2, /* a directory and a page, at most */
};

union spile_sketch_node {
	int64_t counts[SPILE_SKETCH_COLUMNS]; /* as a page */
	struct { /* as a directory */
		union spile_sketch_node *pages[SPILE_ROWS_IN_DIRECTORY];
		uint64_t present; /* a bit for each page that it has */
		union spile_sketch_node *next_retired;
	};
};

/* All zeros is an empty sketch. */
struct spile_sketch {
	union spile_sketch_node *directories[SPILE_SKETCH_DIRECTORIES];
	union {
		int64_t lost; /* in an array: the values for which there was no node */
		int64_t nodes_used; /* in a global aggregate: of `own_nodes` */
	};
	union spile_sketch_node own_nodes[]; /* only in a global aggregate */
};

SPILE_INLINE struct spile_sketch *spile_sketch_of(const struct spile_aggregate_shape *shape,
						  const struct spile_tally *tally)
{
	return (struct spile_sketch *)&tally->buckets[shape->histogram.bucket_count];
}

/* The number of a value's bucket, which is row * SPILE_SKETCH_COLUMNS + column. It never falls as
 * the value rises. */
SPILE_INLINE uint32_t spile_sketch_bucket(int64_t value)
{
	const uint64_t magnitude = (uint64_t)(value < 0 ? ~value : value);
	const uint32_t shift = 63 - SPILE_SKETCH_COLUMN_BITS -
			       (uint32_t)__builtin_clzll(magnitude | SPILE_SKETCH_COLUMNS);
	const uint32_t distance = shift * SPILE_SKETCH_COLUMNS + (uint32_t)(magnitude >> shift);

	return SPILE_SKETCH_ZERO_BUCKET + (value < 0 ? ~distance : distance);
}

/* Gives NULL if the sketch has no value in that row. */
SPILE_INLINE union spile_sketch_node *spile_sketch_page(const struct spile_sketch *sketch,
							uint32_t row)
{
	const union spile_sketch_node *directory =
		sketch->directories[row / SPILE_ROWS_IN_DIRECTORY];

	return directory ? directory->pages[row % SPILE_ROWS_IN_DIRECTORY] : NULL;
}

struct spile_array;

/* The slow path of the next function, for the first value of a row. */
void spile_sketch_add_row(struct spile_context *c, struct spile_array *array,
			  struct spile_sketch *sketch, uint32_t bucket);

/* The sketch's part of <<<, which cannot fail. `array` is NULL for a global aggregate. */
SPILE_INLINE void spile_sketch_add(struct spile_context *c,
				   const struct spile_aggregate_shape *shape,
				   struct spile_array *array, struct spile_tally *tally,
				   int64_t value)
{
	struct spile_sketch *sketch = spile_sketch_of(shape, tally);
	const uint32_t bucket = spile_sketch_bucket(value);
	union spile_sketch_node *page = spile_sketch_page(sketch, bucket / SPILE_SKETCH_COLUMNS);

	if (spile_unlikely(!page))
		spile_sketch_add_row(c, array, sketch, bucket);
	else
		page->counts[bucket % SPILE_SKETCH_COLUMNS]++;
}

/*
 * Returns the least value that `part` out of `whole` of the values do not exceed, which is the
 * nearest-rank rule. `whole` is from 1 to SPILE_LARGEST_WHOLE. The work is charged by the row, so
 * the hit may pause or raise an error.
 */
int64_t spile_extract_percentile(struct spile_context *c, const struct spile_aggregate_shape *shape,
				 struct spile_tally *const *tallies, int64_t part, int64_t whole);
/* Does for a percentile what spile_array_rank() does for the other statistics. */
void spile_array_rank_by_percentile(struct spile_context *c, struct spile_array *array,
				    int64_t part, int64_t whole);
