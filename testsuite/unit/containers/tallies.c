// SPDX-License-Identifier: GPL-2.0-or-later
/* Where an array's tallies lie, for the CPUs that its entries list and for those that came late. */
#include "testsuite/unit/containers/platform.h"

#include <glib.h>

enum {
	KEYS = 16, /* fills whole lines, so that a tally for one more key needs a new line */
	BUCKETS = 5,
};

static const struct {
	const char *name;
	struct spile_aggregate_shape shape;
	enum spile_statistic statistic;
	int64_t result; /* of 10, 20, 30 and 40 */
	int64_t lines; /* that a listed CPU takes for all the keys */
} kinds[] = {
	{ "@count", { .statistics = 1 << SPILE_COUNT }, SPILE_COUNT, 4, 2 },
	{ "@sum", { .statistics = 1 << SPILE_SUM }, SPILE_SUM, 100, 4 },
	{ "@avg", { .statistics = 1 << SPILE_AVERAGE }, SPILE_AVERAGE, 25, 4 },
	{ "@min", { .statistics = 1 << SPILE_MIN }, SPILE_MIN, 10, 8 },
	{ "@max", { .statistics = 1 << SPILE_MAX }, SPILE_MAX, 40, 8 },
	{ "@variance", { .statistics = 1 << SPILE_VARIANCE }, SPILE_VARIANCE, 166, 16 },
	{ "a histogram",
	  { .histogram = { .step = 10, .bucket_count = BUCKETS } },
	  SPILE_COUNT,
	  4,
	  32 },
};

static struct spile_aggregate_shape aggregate;
static const struct spile_array_shape shape = {
	.name = "table",
	.key_count = 1,
	.value = { .offset = sizeof(int64_t) },
	.size = 2 * sizeof(int64_t),
	.aggregate = &aggregate,
	.capacity = KEYS,
};
static struct spile_array *array;

/* The array gets just the room that storage/ gives to one of fixed size. */
static void set_up(uint32_t kind)
{
	describe("%s", kinds[kind].name);
	aggregate = kinds[kind].shape;
	aggregate.in_array = true;
	array = create_array(&shape, 4);
	add_items(&array->store->entries, KEYS);
	add_items(&array->store->tallies.pool,
		  spile_tallies_needed(&array->store->tallies, KEYS, CPUS));
}

static struct spile_tally *tally_for(uint32_t cpu, int64_t key)
{
	return spile_tally_for(context_of(cpu), &shape, array, &(union spile_key){ key });
}

/* Each CPU also asks for one key too many, which must cost the next CPUs none of their room. */
static void fill_and_check(uint32_t kind)
{
	for (uint32_t cpu = 0; cpu < CPUS; cpu++) {
		for (int64_t key = 0; key < KEYS; key++) {
			check("there is a tally", !!tally_for(cpu, key), true);
			spile_accumulate(&aggregate, tally_for(cpu, key), 10LL * (cpu + 1));
		}
		check("a full array refuses a new key", !tally_for(cpu, KEYS), true);
		check("the refusal raises an error", end_hit(context_of(cpu)), SPILE_PENDING_ERROR);
	}
	for (int64_t key = 0; key < KEYS; key++) {
		const struct spile_entry *entry =
			spile_find(&shape, array, &(union spile_key){ key });

		check("the merged statistic",
		      spile_extract(context_of(0), &aggregate, spile_tallies_of(&shape, entry),
				    kinds[kind].statistic),
		      kinds[kind].result);
	}
}

CASE(listed_and_late_cpus_fill_an_array_again_after_each_kind_of_delete)
{
	for (uint32_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
		set_up(kind);
		fill_and_check(kind);
		for (int64_t key = 0; key < KEYS; key++)
			spile_remove(&shape, array, &(union spile_key){ key });
		fill_and_check(kind);
		spile_array_clear(context_of(0), array);
		fill_and_check(kind);
		destroy_array(array);
	}
}

/* Notes that `cpu` has the lines of this tally, and checks that no other CPU has. */
static void claim_lines(GHashTable *owners, char *tally, uint32_t cpu)
{
	for (char *word = tally; word < tally + tally_size(&aggregate); word += sizeof(int64_t)) {
		char *line = word - (uintptr_t)word % SMP_CACHE_BYTES;
		const void *owner = g_hash_table_lookup(owners, line);

		check("a line is one CPU's", !owner || owner == context_of(cpu), true);
		g_hash_table_insert(owners, line, context_of(cpu));
	}
}

CASE(small_tallies_share_lines_but_cpus_do_not)
{
	for (uint32_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
		g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);

		set_up(kind);
		for (uint32_t i = 0; i < KEYS * LISTED_CPUS; i++)
			claim_lines(owners, (char *)tally_for(i % LISTED_CPUS, i / LISTED_CPUS),
				    i % LISTED_CPUS);
		check("lines", g_hash_table_size(owners), LISTED_CPUS * kinds[kind].lines);
		for (uint32_t i = 0; i < KEYS * CPUS; i++)
			claim_lines(owners, (char *)tally_for(i % CPUS, i / CPUS), i % CPUS);
		destroy_array(array);
	}
}

CASE(late_cpu_finds_its_tally_without_the_lock)
{
	const struct spile_tally *tallies[CPUS];

	set_up(0);
	for (uint32_t cpu = 0; cpu < CPUS; cpu++)
		tallies[cpu] = tally_for(cpu, 7);
	array->store->is_latched = true;
	for (uint32_t cpu = 0; cpu < CPUS; cpu++)
		check("it is the same tally", tally_for(cpu, 7) == tallies[cpu], true);
	destroy_array(array);
}

CASE(entry_does_not_grow_with_the_cpus_that_are_only_possible)
{
	nr_cpu_ids = 255;
	set_up(0);
	check("bytes in an entry", (int64_t)array->store->entries.item_size, 80);
	destroy_array(array);
}
