// SPDX-License-Identifier: GPL-2.0-or-later
/* Giving sketches their nodes, and reading percentiles from them. sketch.h has the model. */
#include "runtime/kernel/containers/store.h"
#include "runtime/kernel/containers/tally_walk.h"

enum {
	WORK_FOR_A_PAGE = 5 * SPILE_SKETCH_COLUMNS
};

_Static_assert(sizeof(union spile_sketch_node) == SPILE_SKETCH_COLUMNS * sizeof(int64_t),
	       "a directory is no larger than a page");

/* A retired directory gives up its pages first, and then itself. */
static union spile_sketch_node *take_from_array(struct tallies *tallies)
{
	union spile_sketch_node *directory = tallies->retired;
	uint32_t row;

	if (!directory)
		return pool_take(&tallies->nodes);
	if (!directory->present) {
		tallies->retired = directory->next_retired;
		return directory;
	}
	row = (uint32_t)__builtin_ctzll(directory->present);
	directory->present &= directory->present - 1;
	return directory->pages[row];
}

/* Returns a node of zeros, or NULL if there is no room. */
static union spile_sketch_node *take_node(struct spile_context *c, struct spile_array *array,
					  struct spile_sketch *sketch)
{
	union spile_sketch_node *node = NULL;

	if (!array) {
		node = &sketch->own_nodes[sketch->nodes_used++];
	} else if (spile_try_latch_store(c, array->store)) {
		node = take_from_array(&array->store->tallies);
		unlatch_store(array->store);
	}
	spile_charge(c, sizeof(*node));
	if (node)
		__builtin_memset(node, 0, sizeof(*node));
	return node;
}

void spile_sketch_add_row(struct spile_context *c, struct spile_array *array,
			  struct spile_sketch *sketch, uint32_t bucket)
{
	const uint32_t row = bucket / SPILE_SKETCH_COLUMNS;
	union spile_sketch_node **directory = &sketch->directories[row / SPILE_ROWS_IN_DIRECTORY];
	union spile_sketch_node *page;

	if (array && pool_is_low(&array->store->tallies.nodes))
		spile_growth_request(c, array);
	if (!*directory)
		*directory = take_node(c, array, sketch);
	page = *directory ? take_node(c, array, sketch) : NULL;
	if (!page) {
		sketch->lost++;
		return;
	}
	page->counts[bucket % SPILE_SKETCH_COLUMNS] = 1;
	(*directory)->pages[row % SPILE_ROWS_IN_DIRECTORY] = page;
	(*directory)->present |= 1ULL << row % SPILE_ROWS_IN_DIRECTORY;
}

/* The inverse of spile_sketch_bucket(). */
static int64_t middle_of(uint32_t bucket)
{
	const bool is_negative = bucket < SPILE_SKETCH_ZERO_BUCKET;
	const uint32_t offset = bucket - SPILE_SKETCH_ZERO_BUCKET;
	const uint32_t distance = is_negative ? ~offset : offset;
	const uint32_t shift =
		distance < SPILE_SKETCH_COLUMNS ? 0 : distance / SPILE_SKETCH_COLUMNS - 1;
	const int64_t magnitude = ((int64_t)(distance - shift * SPILE_SKETCH_COLUMNS) << shift) +
				  ((int64_t)1 << shift >> 1);

	return is_negative ? ~magnitude : magnitude;
}

/* Sums one row over the CPUs into `sum`, and returns the work that it took. */
static int64_t merge_row(const struct spile_aggregate_shape *shape,
			 struct spile_tally *const *tallies, uint32_t row,
			 union spile_sketch_node *sum)
{
	int64_t work = work_for_tallies() + 2 * WORK_FOR_A_PAGE;
	const struct spile_tally *tally;

	__builtin_memset(sum, 0, sizeof(*sum));
	for_each_tally(tally, shape, tallies) {
		const union spile_sketch_node *page =
			spile_sketch_page(spile_sketch_of(shape, tally), row);

		if (!page)
			continue;
		for (uint32_t column = 0; column < SPILE_SKETCH_COLUMNS; column++)
			sum->counts[column] += page->counts[column];
		work += WORK_FOR_A_PAGE;
	}
	return work;
}

/* Steps from the bucket of `first` toward that of `last`, and stops at the bucket that brings the
 * values passed to `rank`. */
static uint32_t find_bucket(struct spile_context *c, const struct spile_aggregate_shape *shape,
			    struct spile_tally *const *tallies, int64_t first, int64_t last,
			    int64_t rank)
{
	const uint32_t end = spile_sketch_bucket(last);
	uint32_t bucket = spile_sketch_bucket(first), row = SPILE_SKETCH_ROWS;
	union spile_sketch_node sum;

	for (; bucket != end; bucket = bucket < end ? bucket + 1 : bucket - 1) {
		if (row != bucket / SPILE_SKETCH_COLUMNS) {
			row = bucket / SPILE_SKETCH_COLUMNS;
			if (!spile_work(c, merge_row(shape, tallies, row, &sum)))
				break;
		}
		rank -= sum.counts[bucket % SPILE_SKETCH_COLUMNS];
		if (rank <= 0)
			break;
	}
	return bucket;
}

/* Raises an error if a sketch lacks some of its tally's values, and then returns false. */
static bool require_every_value(struct spile_context *c, const struct spile_aggregate_shape *shape,
				struct spile_tally *const *tallies)
{
	const struct spile_tally *tally;
	int64_t lost = 0;

	if (!shape->in_array)
		return true;
	for_each_tally(tally, shape, tallies)
		lost += spile_sketch_of(shape, tally)->lost;
	if (lost) {
		spile_fail(c,
			   "@percentile lacks %lld of the values, since the array could not grow",
			   (long long)lost);
		spile_advise(c, "raise -DSTP_MAXMEMORY=KILOBYTES, or add fewer keys");
	}
	return !lost;
}

/* Rounds count * part / whole up, with no product that could overflow. */
static int64_t nearest_rank(int64_t count, int64_t part, int64_t whole)
{
	return count / whole * part + (count % whole * part + whole - 1) / whole;
}

int64_t spile_extract_percentile(struct spile_context *c, const struct spile_aggregate_shape *shape,
				 struct spile_tally *const *tallies, int64_t part, int64_t whole)
{
	int64_t count, least, most, rank, middle;

	if (part < 0 || part > whole) {
		spile_fail(c, "@percentile needs a number from 0 to %lld, not %lld",
			   (long long)whole, (long long)part);
		return 0;
	}
	least = spile_extract(c, shape, tallies, SPILE_MIN);
	if (spile_unwinding(c))
		return 0;
	most = spile_extract(c, shape, tallies, SPILE_MAX);
	count = spile_extract(c, shape, tallies, SPILE_COUNT);
	rank = nearest_rank(count, part, whole);
	if (rank <= 1 || rank == count)
		return rank <= 1 ? least : most;
	if (!require_every_value(c, shape, tallies))
		return 0;
	/* The search starts at the nearer end, so a high percentile merges few rows. */
	middle = middle_of(rank <= count / 2 ?
				   find_bucket(c, shape, tallies, least, most, rank) :
				   find_bucket(c, shape, tallies, most, least, count - rank + 1));
	return middle < least ? least : middle > most ? most : middle;
}

void spile_array_rank_by_percentile(struct spile_context *c, struct spile_array *array,
				    int64_t part, int64_t whole)
{
	const struct spile_array_shape *shape = array->shape;
	const struct spile_entry *entry;

	for_each_entry(c, entry, array, work_for_tallies()) {
		*(int64_t *)spile_field_at(entry, shape->value.offset) = spile_extract_percentile(
			c, shape->aggregate, spile_tallies_of(shape, entry), part, whole);
		if (spile_unwinding(c))
			break;
	}
}
