// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/containers/tallies.h"

struct spare_tally {
	struct spare_tally *next;
};

uint32_t spile_listed_cpus SPILE_READ_MOSTLY;

static bool is_late(uint32_t cpu)
{
	return cpu >= spile_listed_cpus;
}

static struct late_tally *late_tally_around(struct spile_tally *tally)
{
	return (struct late_tally *)tally - 1;
}

void spile_tallies_init(struct tallies *tallies, const struct spile_aggregate_shape *shape,
			struct spare_tally **spares)
{
	tallies->size = tally_size(shape);
	tallies->pool.item_size = round_to_cache_lines(sizeof(struct late_tally) + tallies->size);
	tallies->per_item = tallies->pool.item_size / tallies->size;
	tallies->spares = spares;
	tallies->sketch_offset =
		shape->has_sketch ? tallies->size - sizeof(struct spile_sketch) : 0;
	tallies->nodes.item_size = sizeof(union spile_sketch_node);
}

/* A CPU takes its tally before the entry, so it may ask for one more than there can be entries. */
uint64_t spile_tallies_needed(const struct tallies *tallies, uint64_t entries, uint32_t cpus)
{
	const uint32_t listed = tally_slot_for(cpus);

	return listed * (entries / tallies->per_item + 1) + (cpus - listed) * (entries + 1);
}

struct spile_tally *spile_tally_in(struct spile_tally *const *list, uint32_t cpu)
{
	struct late_tally *late;

	if (!is_late(cpu))
		return list[cpu];
	late = __atomic_load_n(late_tallies_in(list), __ATOMIC_ACQUIRE);
	while (late && late->cpu != cpu)
		late = late->next;
	return late ? (struct spile_tally *)late->words : NULL;
}

static void *take_spare(struct tallies *tallies, uint32_t cpu)
{
	struct spare_tally *spare = tallies->spares[cpu];
	char *item;

	if (spare) {
		tallies->spares[cpu] = spare->next;
		return spare;
	}
	item = pool_take(&tallies->pool);
	for (uint32_t i = 1; item && i < tallies->per_item; i++)
		spile_tally_give(tallies, (struct spile_tally *)(item + i * tallies->size), cpu);
	return item;
}

static void *take_late(struct tallies *tallies)
{
	struct late_tally *late = pool_take(&tallies->pool);

	return late ? late->words : NULL;
}

struct spile_tally *spile_tally_take(struct tallies *tallies, uint32_t cpu)
{
	void *tally = is_late(cpu) ? take_late(tallies) : take_spare(tallies, cpu);

	if (tally)
		__builtin_memset(tally, 0, tallies->size);
	return tally;
}

/* A line that has been cut stays with its CPU until the whole array is deleted. */
void spile_tally_give(struct tallies *tallies, struct spile_tally *tally, uint32_t cpu)
{
	struct spare_tally *spare = (struct spare_tally *)tally;

	if (is_late(cpu)) {
		pool_give(&tallies->pool, late_tally_around(tally));
	} else if (tallies->per_item == 1) {
		pool_give(&tallies->pool, tally);
	} else {
		spare->next = tallies->spares[cpu];
		tallies->spares[cpu] = spare;
	}
}

void spile_tally_attach(struct spile_tally **list, struct spile_tally *tally, uint32_t cpu)
{
	if (is_late(cpu)) {
		struct late_tally *late = late_tally_around(tally);

		late->cpu = cpu;
		late->next = *late_tallies_in(list);
		__atomic_store_n(late_tallies_in(list), late, __ATOMIC_RELEASE);
	} else {
		list[cpu] = tally;
	}
}

static void retire_sketch(struct tallies *tallies, const void *tally)
{
	const struct spile_sketch *sketch =
		(const struct spile_sketch *)((const char *)tally + tallies->sketch_offset);

	for (uint32_t i = 0; tallies->sketch_offset && i < SPILE_SKETCH_DIRECTORIES; i++) {
		if (sketch->directories[i]) {
			sketch->directories[i]->next_retired = tallies->retired;
			tallies->retired = sketch->directories[i];
		}
	}
}

void spile_tallies_give(struct tallies *tallies, struct spile_tally *const *list)
{
	struct late_tally *late, *next = *late_tallies_in(list);

	for (uint32_t cpu = 0; cpu < spile_listed_cpus; cpu++) {
		if (list[cpu]) {
			retire_sketch(tallies, list[cpu]);
			spile_tally_give(tallies, list[cpu], cpu);
		}
	}
	while ((late = next)) {
		next = late->next;
		retire_sketch(tallies, late->words);
		pool_give(&tallies->pool, late);
	}
}

void spile_tallies_reset(struct tallies *tallies)
{
	if (!pool_taken(&tallies->pool))
		return;
	__builtin_memset(tallies->spares, 0, spile_listed_cpus * sizeof(struct spare_tally *));
	spile_pool_reset(&tallies->pool);
	spile_pool_reset(&tallies->nodes);
	tallies->retired = NULL;
}
