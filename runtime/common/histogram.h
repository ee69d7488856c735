/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Histograms: which bucket a value falls in, and the printed table. */
#pragma once

#include "runtime/common/writer.h"

enum {
	SPILE_MOST_BUCKETS = 128,
	SPILE_LOG_ZERO_BUCKET = 64, /* @hist_log's bucket for 0; negative values come before it */
	SPILE_WIDEST_BAR = 1000,
	/* No printed table has more bytes than this. */
	SPILE_LONGEST_TABLE = (SPILE_MOST_BUCKETS + 2) * (SPILE_WIDEST_BAR + 64),
};

/* A linear histogram's first bucket takes all values below `start`, and its last all too large. */
struct spile_histogram {
	int64_t start;
	int64_t step; /* 0 for powers of two */
	uint32_t bucket_count;
	int16_t bar_width;
	int16_t margin; /* the empty rows that are shown beside data; all of them if negative */
};

/* A histogram with its counts. A record holds only the first `bucket_count` of them. */
struct spile_histogram_table {
	struct spile_histogram shape;
	int64_t counts[SPILE_MOST_BUCKETS];
};

/* The number of the bucket that the value falls in. */
static inline uint32_t spile_histogram_bucket(const struct spile_histogram *shape, int64_t value)
{
	if (shape->step) {
		const uint64_t steps =
			((uint64_t)value - (uint64_t)shape->start) / (uint64_t)shape->step;

		if (value < shape->start)
			return 0;
		return steps < shape->bucket_count - 2 ? (uint32_t)steps + 1 :
							 shape->bucket_count - 1;
	}
	if (value > 0)
		return SPILE_LOG_ZERO_BUCKET + 64 - (uint32_t)__builtin_clzll((uint64_t)value);
	return value ? (uint32_t)__builtin_clzll(0 - (uint64_t)value) : SPILE_LOG_ZERO_BUCKET;
}

/* Writes the table in SystemTap's layout, with a blank line after it. */
void spile_format_histogram(struct spile_writer *writer, const struct spile_histogram_table *table);
