// SPDX-License-Identifier: GPL-2.0-or-later
/* Global aggregates: merging the CPUs' tallies, alone and beside CPUs that are adding to them. */
#include "testsuite/unit/containers/platform.h"

#include <glib.h>

enum {
	BUCKETS = 5, /* below 0, three of ten each, and from 30 on */
	WRITERS = CPUS - 1,
	READINGS = 200,
	VALUE = 15,
	VALUE_BUCKET = 2,
};

static const struct spile_aggregate_shape shape = {
	.statistics = ~0U,
	.shift = 8,
	.histogram = { .start = 0, .step = 10, .bucket_count = BUCKETS, .bar_width = 10 },
};
static struct spile_aggregate aggregate = { .shape = &shape };

static struct spile_context *set_up(void)
{
	aggregate.tallies = g_new(struct spile_tally *, CPUS);
	for (uint32_t cpu = 0; cpu < CPUS; cpu++)
		aggregate.tallies[cpu] = g_malloc0(tally_size(&shape));
	return context_of(0);
}

static int64_t extract(struct spile_context *c, enum spile_statistic statistic)
{
	return spile_extract(c, &shape, aggregate.tallies, statistic);
}

CASE(statistics_merge_over_the_cpus)
{
	static const int64_t values[] = { -4, 2, 9, 10, 14, 29, 30, 70 };
	static const int64_t buckets[BUCKETS] = { 1, 2, 2, 1, 2 };
	struct spile_context *c = set_up();

	for (uint32_t cpus = 1; cpus <= CPUS; cpus++) {
		describe("values spread over %u CPUs", cpus);
		spile_aggregate_clear(c, &aggregate);
		for (uint32_t i = 0; i < G_N_ELEMENTS(values); i++)
			spile_accumulate(&shape, aggregate.tallies[CPUS - 1 - i % cpus], values[i]);
		check("@count", extract(c, SPILE_COUNT), 8);
		check("@sum", extract(c, SPILE_SUM), 160);
		check("@min", extract(c, SPILE_MIN), -4);
		check("@max", extract(c, SPILE_MAX), 70);
		check("@avg", extract(c, SPILE_AVERAGE), 20);
		check("@variance, which is 3838 / 7", extract(c, SPILE_VARIANCE), 548);
		for (uint32_t i = 0; i < BUCKETS; i++)
			check("bucket", spile_extract_bucket(c, &shape, aggregate.tallies, i),
			      buckets[i]);
		check("errors", end_hit(c), 0);
	}
	spile_extract_bucket(c, &shape, aggregate.tallies, BUCKETS);
	check_text("the error past the last bucket", c->error->text,
		   "histogram index out of range");
}

CASE(idle_cpus_do_not_count_toward_the_extremes)
{
	struct spile_context *c = set_up();

	spile_accumulate(&shape, aggregate.tallies[1], 5);
	check("@min of a positive value", extract(c, SPILE_MIN), 5);
	spile_aggregate_clear(c, &aggregate);
	spile_accumulate(&shape, aggregate.tallies[2], -5);
	check("@max of a negative value", extract(c, SPILE_MAX), -5);
}

CASE(empty_aggregate_has_only_a_count_and_a_sum)
{
	struct spile_context *c = set_up();

	check("@count", extract(c, SPILE_COUNT), 0);
	check("@sum", extract(c, SPILE_SUM), 0);
	check("@count of a missing key", spile_extract(c, &shape, NULL, SPILE_COUNT), 0);
	check("errors", end_hit(c), 0);
	extract(c, SPILE_AVERAGE);
	check("@avg raises an error", end_hit(c), SPILE_PENDING_ERROR);
	check_text("the error", c->error->text, "empty aggregate");
}

static const struct spile_lock_set reading = { LOCK_SET(USE(1, WRITE)) };
static const struct spile_lock_set writing = { LOCK_SET(USE(1, UPDATE)) };
static uint32_t written, readings;
static int64_t drained;

static void drain(struct spile_context *c)
{
	lock_until_taken(c, &reading);

	const int64_t count = extract(c, SPILE_COUNT);

	check("the sum agrees with the count", extract(c, SPILE_SUM), VALUE * count);
	if (count) {
		check("the histogram agrees with the count",
		      spile_extract_bucket(c, &shape, aggregate.tallies, VALUE_BUCKET), count);
		count_one(&readings);
	}
	drained += count;
	spile_aggregate_clear(c, &aggregate);
	end_hit(c);
}

static void write_or_read(uint32_t cpu)
{
	struct spile_context *c = context_of(cpu);

	while (count_of(&readings) < READINGS) {
		if (cpu == WRITERS) {
			drain(c);
			nap();
			continue;
		}
		lock_until_taken(c, &writing);
		spile_accumulate(&shape, aggregate.tallies[cpu], VALUE);
		end_hit(c);
		count_one(&written);
	}
}

CASE(reader_drains_every_value_of_racing_cpus)
{
	struct spile_context *c = set_up();

	run_threads(WRITERS + 1, write_or_read);
	drain(c);
	check("values read", drained, written);
}

CASE(sum_of_squares_is_exact_past_64_bits)
{
	static const struct spile_aggregate_shape squared = { .statistics = 1
									    << SPILE_LOW_SQUARES };
	static const int64_t values[] = { UINT32_MAX, UINT32_MAX, -3, INT64_C(1) << 40, 5 };
	struct spile_context *c = set_up();

	for (uint32_t cpus = 1; cpus <= CPUS; cpus++) {
		describe("values spread over %u CPUs", cpus);
		spile_aggregate_clear(c, &aggregate);
		for (uint32_t i = 0; i < G_N_ELEMENTS(values); i++)
			spile_accumulate(&squared, aggregate.tallies[i % cpus], values[i]);
		/* The sum is 2 ** 80 + 2 ** 65 - 2 ** 34 + 36. */
		check("the low part",
		      spile_extract(c, &squared, aggregate.tallies, SPILE_LOW_SQUARES),
		      (INT64_C(1) << 62) - (INT64_C(1) << 34) + 36);
		check("the high part",
		      spile_extract(c, &squared, aggregate.tallies, SPILE_HIGH_SQUARES),
		      (1 << 18) + 7);
	}
}
