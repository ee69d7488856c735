// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading aggregates, by merging the tallies of all the CPUs. */
#include "runtime/kernel/containers/store.h"
#include "runtime/kernel/containers/tally_walk.h"
#include "runtime/kernel/library/string.h"

enum {
	WORK_FOR_A_ROW = 100
};

static int64_t own_variance(const struct spile_tally *tally)
{
	return tally->count > 1 ? tally->squares / (tally->count - 1) : 0;
}

/* The steps are ordered so that integer division rounds as it does in SystemTap's results. */
static int64_t merge_variance(const struct spile_aggregate_shape *shape,
			      struct spile_tally *const *tallies, const struct spile_tally *total)
{
	const int64_t mean = (int64_t)((uint64_t)total->sum << shape->shift) / total->count;
	const struct spile_tally *tally;
	int64_t squares = 0, variance;

	if (total->count == 1)
		return 0;
	for_each_tally(tally, shape, tallies) {
		if (!shape->in_array || tally->count != total->count)
			squares += tally->count * (tally->mean - mean) * (tally->mean - mean);
		squares += (tally->count - 1) * own_variance(tally);
	}
	variance = squares / (total->count - 1);
	return variance >> shape->shift >> shape->shift;
}

static unsigned __int128 sum_of_squares_in(const struct spile_tally *tally)
{
	return (unsigned __int128)tally->sum_of_squares[1] << 64 | tally->sum_of_squares[0];
}

void spile_add_wide_square(struct spile_tally *tally, int64_t value)
{
	const unsigned __int128 sum =
		sum_of_squares_in(tally) + (unsigned __int128)((__int128)value * value);

	tally->sum_of_squares[0] = (uint64_t)sum;
	tally->sum_of_squares[1] = (uint64_t)(sum >> 64);
}

static int64_t merge_squares(const struct spile_aggregate_shape *shape,
			     struct spile_tally *const *tallies, enum spile_statistic part)
{
	const struct spile_tally *tally;
	unsigned __int128 sum = 0;

	for_each_tally(tally, shape, tallies)
		sum += sum_of_squares_in(tally);
	return part == SPILE_LOW_SQUARES ? (int64_t)(sum & ((1ULL << SPILE_LOW_SQUARE_BITS) - 1)) :
					   (int64_t)(sum >> SPILE_LOW_SQUARE_BITS);
}

/* Only the fields for `statistic` are read, since a tally may end after them. */
bool spile_summarize(const struct spile_aggregate_shape *shape, struct spile_tally *const *tallies,
		     enum spile_statistic statistic, int64_t *value)
{
	struct spile_tally total = { .count = 0 };
	const struct spile_tally *tally;

	for_each_tally(tally, shape, tallies) {
		if (statistic == SPILE_MIN && (!total.count || tally->least < total.least))
			total.least = tally->least;
		if (statistic == SPILE_MAX && (!total.count || tally->most > total.most))
			total.most = tally->most;
		if (statistic != SPILE_COUNT)
			total.sum += tally->sum;
		total.count += tally->count;
	}
	if (!total.count || statistic == SPILE_COUNT)
		*value = total.count;
	else if (statistic == SPILE_SUM)
		*value = total.sum;
	else if (statistic == SPILE_AVERAGE)
		*value = total.sum / total.count;
	else if (statistic == SPILE_VARIANCE)
		*value = merge_variance(shape, tallies, &total);
	else if (statistic == SPILE_LOW_SQUARES || statistic == SPILE_HIGH_SQUARES)
		*value = merge_squares(shape, tallies, statistic);
	else
		*value = statistic == SPILE_MIN ? total.least : total.most;
	return total.count;
}

int64_t spile_extract(struct spile_context *c, const struct spile_aggregate_shape *shape,
		      struct spile_tally *const *tallies, enum spile_statistic statistic)
{
	int64_t value;

	spile_charge(c, 2 * work_for_tallies());
	if (!spile_summarize(shape, tallies, statistic, &value) && statistic != SPILE_COUNT &&
	    statistic != SPILE_SUM) {
		spile_fail(c, "empty aggregate");
		spile_advise(c, "test its @count first");
	}
	return value;
}

/* Raises the error for an empty aggregate, and then returns false. */
static bool require_values(struct spile_context *c, const struct spile_aggregate_shape *shape,
			   struct spile_tally *const *tallies)
{
	spile_extract(c, shape, tallies, SPILE_MIN);
	return !spile_unwinding(c);
}

static int64_t merge_bucket(const struct spile_aggregate_shape *shape,
			    struct spile_tally *const *tallies, uint32_t bucket)
{
	const struct spile_tally *tally;
	int64_t count = 0;

	for_each_tally(tally, shape, tallies)
		count += tally->buckets[bucket];
	return count;
}

int64_t spile_extract_bucket(struct spile_context *c, const struct spile_aggregate_shape *shape,
			     struct spile_tally *const *tallies, int64_t bucket)
{
	if (!require_values(c, shape, tallies))
		return 0;
	if ((uint64_t)bucket < shape->histogram.bucket_count)
		return merge_bucket(shape, tallies, bucket);
	spile_fail(c, "histogram index out of range");
	spile_advise(c, "its buckets are 0 to %u", shape->histogram.bucket_count - 1);
	return 0;
}

static const struct spile_histogram_table *merge_table(struct spile_context *c,
						       const struct spile_aggregate_shape *shape,
						       struct spile_tally *const *tallies)
{
	struct spile_histogram_table *table = c->scratch;

	if (!require_values(c, shape, tallies))
		return NULL;
	spile_charge(c, shape->histogram.bucket_count * (work_for_tallies() / 2 + WORK_FOR_A_ROW));
	table->shape = shape->histogram;
	for (uint32_t bucket = 0; bucket < table->shape.bucket_count; bucket++)
		table->counts[bucket] = merge_bucket(shape, tallies, bucket);
	return table;
}

void spile_print_histogram(struct spile_context *c, const struct spile_aggregate_shape *shape,
			   struct spile_tally *const *tallies, uint32_t format)
{
	const struct spile_histogram_table *table = merge_table(c, shape, tallies);

	if (table)
		spile_print_bytes(c, format, table,
				  sizeof(table->shape) +
					  table->shape.bucket_count * sizeof(int64_t));
}

void spile_sprint_histogram(struct spile_context *c, const struct spile_aggregate_shape *shape,
			    struct spile_tally *const *tallies, struct spile_string *result)
{
	const struct spile_histogram_table *table = merge_table(c, shape, tallies);
	struct spile_writer writer = string_open(c, result, 0);

	if (table)
		spile_format_histogram(&writer, table);
	string_close(result, &writer);
}

void spile_aggregate_clear(struct spile_context *c, struct spile_aggregate *aggregate)
{
	const uint32_t count = spile_cpu_count();

	spile_charge(c, count * round_to_cache_lines(tally_size(aggregate->shape)));
	for (uint32_t cpu = 0; cpu < count; cpu++)
		__builtin_memset(aggregate->tallies[cpu], 0, tally_size(aggregate->shape));
}
