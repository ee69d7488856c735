// SPDX-License-Identifier: GPL-2.0-or-later
/* @percentile, against a model that keeps every value and sorts them. */
#include "testsuite/unit/containers/platform.h"

#include <glib.h>
#include <stdlib.h>

enum {
	KEYS = 8,
	MOST_VALUES = 3000,
	PER_MILLE = 1000,
	AMPLE_NODES = KEYS * CPUS * SPILE_MOST_SKETCH_NODES,
	LARGEST_EXACT = 63,
};

/* Both shapes have a histogram, which the sketch must keep clear of. */
#define SHAPE .statistics = ~0U, .has_sketch = true, .histogram = { .step = 10, .bucket_count = 5 }

static const struct spile_aggregate_shape global_shape = { SHAPE };
static const struct spile_aggregate_shape element_shape = { SHAPE, .in_array = true };
static const struct spile_array_shape shape = {
	.name = "table",
	.key_count = 1,
	.value = { .offset = sizeof(int64_t) },
	.size = 2 * sizeof(int64_t),
	.aggregate = &element_shape,
};
static struct spile_aggregate global = { .shape = &global_shape };
static struct spile_array *array;

static struct spile_context *set_up(uint64_t nodes)
{
	global.tallies = g_new(struct spile_tally *, CPUS);
	for (uint32_t cpu = 0; cpu < CPUS; cpu++)
		global.tallies[cpu] = g_malloc0(global_tally_room(&global_shape));
	array = create_array(&shape, 4);
	add_items(&array->store->entries, KEYS);
	add_items(&array->store->tallies.pool,
		  spile_tallies_needed(&array->store->tallies, KEYS, CPUS));
	add_items(&array->store->tallies.nodes, nodes);
	return context_of(0);
}

static void add_to_global(uint32_t cpu, int64_t value)
{
	spile_accumulate(&global_shape, global.tallies[cpu], value);
	spile_sketch_add(context_of(cpu), &global_shape, NULL, global.tallies[cpu], value);
}

static void add_to_element(uint32_t cpu, int64_t key, int64_t value)
{
	struct spile_tally *tally =
		spile_tally_for(context_of(cpu), &shape, array, &(union spile_key){ key });

	spile_accumulate(&element_shape, tally, value);
	spile_sketch_add(context_of(cpu), &element_shape, array, tally, value);
}

static struct spile_tally **element(int64_t key)
{
	return spile_tallies_of(&shape, spile_find(&shape, array, &(union spile_key){ key }));
}

static int64_t of_global(int64_t part, int64_t whole)
{
	return spile_extract_percentile(context_of(0), &global_shape, global.tallies, part, whole);
}

static int64_t of_element(int64_t key, int64_t part, int64_t whole)
{
	return spile_extract_percentile(context_of(0), &element_shape, element(key), part, whole);
}

static int64_t nodes_taken(void)
{
	return (int64_t)pool_taken(&array->store->tallies.nodes);
}

static void check_close(int64_t got, int64_t wanted)
{
	const __int128 error = got > wanted ? (__int128)got - wanted : (__int128)wanted - got;
	const __int128 size = wanted < 0 ? -(__int128)wanted : wanted;

	if (size <= LARGEST_EXACT || 64 * error > size)
		check("the percentile, where it must be exact or is off by over 1/64", got, wanted);
}

static int compare(const void *left, const void *right)
{
	const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

/* The least of the sorted values that at least `part` in a thousand do not exceed. */
static int64_t model(const int64_t *sorted, int64_t count, int64_t part)
{
	int64_t taken = 1;

	while (taken * PER_MILLE < part * count)
		taken++;
	return sorted[taken - 1];
}

/* A number of either sign, with from `fewest` to `most` significant bits. */
static int64_t random_value(uint32_t fewest, uint32_t most)
{
	const uint64_t bits = (uint64_t)random_below(UINT32_MAX) << 32 | random_below(UINT32_MAX);

	return (int64_t)bits >> (63 - fewest - random_below(most - fewest + 1));
}

CASE(percentiles_agree_with_the_sorted_values)
{
	static int64_t values[MOST_VALUES];
	struct spile_context *c = set_up(AMPLE_NODES);

	for (uint32_t round = 0; round < 60; round++) {
		const uint32_t count = round < 5 ? round + 1 : 1 + random_below(MOST_VALUES);
		const uint32_t most = round % 4 ? random_below(64) : 63;
		const uint32_t fewest = random_below(most + 1), key = round % KEYS;

		spile_aggregate_clear(c, &global);
		if (round % 20 == 19)
			spile_array_clear(c, array);
		spile_remove(&shape, array, &(union spile_key){ key });
		for (uint32_t i = 0; i < count; i++) {
			values[i] = random_value(fewest, most) & (round % 3 ? -1 : INT64_MAX);
			add_to_global(random_below(CPUS), values[i]);
			add_to_element(random_below(CPUS), key, values[i]);
		}
		qsort(values, count, sizeof(*values), compare);
		for (int64_t part = 0; part <= PER_MILLE; part += part < 980 ? 14 : 1) {
			describe("round %u, %d in a thousand", round, (int)part);
			check_close(of_global(part, PER_MILLE), model(values, count, part));
			check("an element agrees with a global", of_element(key, part, PER_MILLE),
			      of_global(part, PER_MILLE));
		}
		check("0 is the minimum", of_global(0, 100), values[0]);
		check("100 is the maximum", of_global(100, 100), values[count - 1]);
		check("errors", end_hit(c), 0);
	}
	destroy_array(array);
}

/* The extremes on each side keep @min and @max from hiding an error in the median. */
static void check_as_median(int64_t value)
{
	spile_aggregate_clear(context_of(0), &global);
	add_to_global(0, INT64_MIN);
	add_to_global(1, value);
	add_to_global(2, INT64_MAX);
	check_close(of_global(50, 100), value);
}

CASE(both_edges_of_every_bucket_are_within_the_bound)
{
	set_up(1);
	for (uint32_t shift = 0; shift < 58; shift++) {
		for (uint64_t top = 0; top < 64; top++) {
			const int64_t first = (int64_t)(top << shift);
			const int64_t last = (int64_t)(((top + 1) << shift) - 1);

			check_as_median(first);
			check_as_median(last);
			check_as_median(~first);
			check_as_median(~last);
		}
	}
	destroy_array(array);
}

CASE(global_has_room_for_every_row)
{
	set_up(1);
	for (uint32_t bits = 0; bits < 64; bits++) {
		add_to_global(0, INT64_MAX >> bits);
		add_to_global(0, INT64_MIN >> bits);
	}
	check("the last negative value", of_global(64, 128), -1);
	check("the first other value", of_global(65, 128), 0);
	destroy_array(array);
}

CASE(huge_counts_neither_wrap_nor_overflow_the_rank)
{
	const int64_t billion = SPILE_LARGEST_WHOLE, each = 4 * billion * billion;
	const uint32_t bucket = spile_sketch_bucket(1);
	int64_t *counts;

	set_up(1);
	add_to_global(0, 1);
	add_to_global(0, 2);
	counts = &spile_sketch_page(spile_sketch_of(&global_shape, global.tallies[0]),
				    bucket / SPILE_SKETCH_COLUMNS)
			  ->counts[bucket % SPILE_SKETCH_COLUMNS];
	counts[0] = counts[1] = each;
	global.tallies[0]->count = 2 * each;
	check("half", of_global(billion / 2, billion), 1);
	check("just over half", of_global(billion / 2 + 1, billion), 2);
	destroy_array(array);
}

CASE(percentile_refuses_a_part_out_of_range_and_an_empty_aggregate)
{
	struct spile_context *c = set_up(1);

	of_element(0, 50, 100);
	check("a missing key raises an error", end_hit(c), SPILE_PENDING_ERROR);
	check_text("the error", c->error->text, "empty aggregate");
	add_to_global(0, 1);
	of_global(101, 100);
	check("101 raises an error", end_hit(c), SPILE_PENDING_ERROR);
	check_text("the error", c->error->text,
		   "@percentile needs a number from 0 to 100, not 101");
	destroy_array(array);
}

CASE(element_takes_a_page_for_each_power_of_two_and_a_deleted_one_returns_them)
{
	set_up(AMPLE_NODES);
	for (int64_t key = 0; key < 100; key++) {
		for (uint32_t cpu = 0; cpu < CPUS; cpu++)
			for (int64_t value = 1024; value < 8192; value += 64)
				add_to_element(cpu, key, value);
		check("a directory and three pages for each CPU", nodes_taken(), 4LL * CPUS);
		check_close(of_element(key, 50, 100), 1024 + 55 * 64);
		spile_remove(&shape, array, &(union spile_key){ key });
	}
	destroy_array(array);
}

CASE(value_without_a_node_spoils_only_its_own_percentiles)
{
	struct spile_context *c = set_up(3);

	for (int64_t value = 1; value <= 3; value++) {
		add_to_element(0, 0, value);
		add_to_element(0, 1, value);
	}
	check("<<< raises no error", end_hit(c), 0);
	check("the other key's median", of_element(0, 50, 100), 2);
	check("@sum", spile_extract(c, &element_shape, element(1), SPILE_SUM), 6);
	of_element(1, 50, 100);
	check("@percentile raises an error", end_hit(c), SPILE_PENDING_ERROR);
	check_text("the error", c->error->text,
		   "@percentile lacks 3 of the values, since the array could not grow");
	destroy_array(array);
}

CASE(percentile_stops_when_the_hit_may_do_no_more)
{
	struct spile_context *c = set_up(1);

	check_as_median(0);
	platform.refuses_work = true;
	c->work_left = 5000;
	of_global(50, 100);
	check("the hit fails", !!(end_hit(c) & SPILE_PENDING_ERROR), true);
	check("it stopped within a row", c->work_left > -1000, true);
	destroy_array(array);
}

static void add_every_size(uint32_t cpu)
{
	for (int64_t key = 0; key < KEYS; key++)
		for (uint32_t bit = 0; bit < 63; bit++)
			add_to_element(cpu, key, INT64_C(1) << bit);
}

CASE(racing_cpus_get_nodes_on_lines_of_their_own)
{
	g_autoptr(GHashTable) pages = g_hash_table_new(NULL, NULL);

	set_up(AMPLE_NODES);
	run_threads(CPUS, add_every_size);
	for (int64_t key = 0; key < KEYS; key++) {
		for (uint32_t bit = 0; bit < 63; bit++)
			check_close(of_element(key, bit + 1, 63), INT64_C(1) << bit);
		for (uint32_t cpu = 0; cpu < CPUS; cpu++) {
			void *page = spile_sketch_page(
				spile_sketch_of(&element_shape, spile_tally_in(element(key), cpu)),
				SPILE_SKETCH_ROWS / 2);

			check("a page starts a line", (intptr_t)page % SMP_CACHE_BYTES, 0);
			check("a page has one owner", g_hash_table_add(pages, page), true);
		}
	}
	destroy_array(array);
}
