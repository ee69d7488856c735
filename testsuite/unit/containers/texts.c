// SPDX-License-Identifier: GPL-2.0-or-later
/* The room for long string keys: how much they take, and that they give all of it back. */
#include "testsuite/unit/containers/platform.h"

#include <glib.h>

enum {
	LONGEST_STRING = 65535, /* under the largest MAXSTRINGLEN */
	KEYS = 60,
	SHARED_KEYS = 1500,
};

static const struct spile_aggregate_shape counts = { .statistics = 1 << SPILE_COUNT,
						     .in_array = true };
static struct spile_array_shape shape = {
	.name = "table",
	.key_count = 2,
	.keys = { { .offset = sizeof(int64_t), .is_string = true, .is_key = true },
		  { .offset = sizeof(int64_t) + SPILE_STRING_KEY_SIZE,
		    .is_string = true,
		    .is_key = true } },
	.size = sizeof(int64_t) + (size_t)2 * SPILE_STRING_KEY_SIZE,
};
static struct spile_array *array;

/* Two keys that spell `number` with zeros before it, to fill those lengths. */
static const union spile_key *keys_of(uint32_t number, uint32_t first, uint32_t second)
{
	static __thread SPILE_STRING_STORAGE(STRING_ROOM) words[2];
	static __thread union spile_key keys[2];

	for (uint32_t i = 0; i < 2; i++) {
		words[i].string.length = g_snprintf(words[i].initial.text, STRING_ROOM + 1, "%0*u",
						    (int)(i ? second : first), number);
		keys[i].string = &words[i].string;
	}
	return keys;
}

static struct spile_entry *add(uint32_t number, uint32_t first, uint32_t second)
{
	return spile_find_or_add(context_of(0), &shape, array, keys_of(number, first, second));
}

static int64_t slabs_in_use(void)
{
	return (int64_t)pool_taken(&array->store->texts.slabs);
}

static void set_up(uint32_t entries, uint32_t slabs)
{
	array = create_array(&shape, 8);
	add_items(&array->store->entries, entries);
	if (slabs)
		add_items(&array->store->texts.slabs, slabs);
}

CASE(short_keys_take_no_room_outside_their_entry)
{
	const struct spile_entry *entry;

	set_up(2, 0);
	entry = add(1, SPILE_SHORT_KEY_ROOM, 1);
	check("the longest short key needs no slab", !!entry, true);
	check("its entry says so", spile_has_outside_text(&shape, entry), false);
	check("one byte more needs a slab", !add(1, 1, SPILE_SHORT_KEY_ROOM + 1), true);
	check("the lack of one raises an error", end_hit(context_of(0)), SPILE_PENDING_ERROR);

	add_items(&array->store->texts.slabs, 1);
	entry = add(1, 1, SPILE_SHORT_KEY_ROOM + 1);
	check("a long key's entry says so", spile_has_outside_text(&shape, entry), true);
	destroy_array(array);
}

CASE(failed_add_gives_back_the_room_of_its_other_keys)
{
	set_up(1, 1);
	check("the second key finds no slab", !add(1, 100, STRING_ROOM), true);
	check("it raises an error", end_hit(context_of(0)), SPILE_PENDING_ERROR);
	check("slabs that it keeps", slabs_in_use(), 0);
	check("entries that it keeps", (int64_t)array->entries->taken, 0);
	check("two keys of one size share the slab", !!add(1, 100, 100), true);
	destroy_array(array);
}

/* Each round leaves one key behind, which pins a slab of its size class. */
CASE(slabs_never_outnumber_the_keys_as_lengths_change)
{
	uint32_t kept = 0;

	set_up(KEYS, 2 * KEYS);
	for (uint32_t length = 28; length <= STRING_ROOM; length += length / 8, kept++) {
		describe("length %u", length);
		for (uint32_t i = kept; i < KEYS; i++)
			check("there is room", !!add(i, length, STRING_ROOM + 28 - length), true);
		for (uint32_t i = kept + 1; i < KEYS; i++)
			spile_remove(&shape, array, keys_of(i, length, STRING_ROOM + 28 - length));
		check("slabs for each key that is left", slabs_in_use() <= 2LL * (kept + 1), true);
	}
	spile_array_clear(context_of(0), array);
	check("slabs after the array is deleted", slabs_in_use(), 0);
	for (uint32_t i = 0; i < KEYS; i++)
		check("every slab can hold the longest key", !!add(i, STRING_ROOM, STRING_ROOM),
		      true);
	destroy_array(array);
}

static void release(const void *memory)
{
	g_free((void *)memory);
}

/* Fills one slab with texts of this length, and returns how many it held. */
static uint32_t fill_slab(struct texts *texts, uint32_t length)
{
	static struct spile_key_text keys[LONGEST_STRING / SPILE_SHORT_KEY_ROOM];
	const size_t size = sizeof(struct spile_string) + length + 1;
	uint32_t count = 0;

	for (; spile_texts_take(texts, &keys[count], length); count++) {
		const char *start = (const char *)keys[count].string;

		check("a text lies after the last one",
		      !count || start >= (const char *)keys[count - 1].string + size, true);
		check("it ends within its slab",
		      start + size <= (const char *)keys[count].slab + texts->slabs.item_size,
		      true);
	}
	for (uint32_t i = 0; i < count; i++)
		spile_texts_give(texts, &keys[i]);
	check("slabs in use after all is given back", (int64_t)pool_taken(&texts->slabs), 0);
	return count;
}

CASE(texts_fill_over_half_of_a_slab_at_any_length)
{
	static const uint32_t rooms[] = { 28, 127, 511, 4095, LONGEST_STRING };

	for (uint32_t i = 0; i < G_N_ELEMENTS(rooms); i++) {
		g_autofree struct texts *texts = g_new0(struct texts, 1);

		spile_texts_init(texts, rooms[i]);
		add_items(&texts->slabs, 1);
		for (uint32_t length = 28; length <= rooms[i]; length += 1 + length / 128) {
			const uint32_t size =
				spile_record_stride(sizeof(struct spile_string) + length + 1);

			describe("length %u of at most %u", length, rooms[i]);
			check("over half is used", 2 * fill_slab(texts, length) * size > rooms[i],
			      true);
		}
		spile_pool_deinit(&texts->slabs, release);
	}
}

static const union spile_key *shared_keys(uint32_t number)
{
	return keys_of(number, 5 + number % 60, 5 + number % 301);
}

static void count_each_key(uint32_t cpu)
{
	for (uint32_t i = 0; i < SHARED_KEYS; i++)
		spile_accumulate(&counts,
				 spile_tally_for(context_of(cpu), &shape, array, shared_keys(i)),
				 1);
}

/* A lookup takes no lock, and reads texts that another CPU has only just written. */
CASE(cpus_add_the_same_long_keys)
{
	shape.aggregate = &counts;
	set_up(SHARED_KEYS, SHARED_KEYS);
	add_items(&array->store->tallies.pool,
		  spile_tallies_needed(&array->store->tallies, SHARED_KEYS, CPUS));
	run_threads(CPUS, count_each_key);
	check("entries", (int64_t)array->entries->taken, SHARED_KEYS);
	for (uint32_t i = 0; i < SHARED_KEYS; i++) {
		const struct spile_entry *entry = spile_find(&shape, array, shared_keys(i));

		check("@count",
		      spile_extract(context_of(0), &counts, spile_tallies_of(&shape, entry),
				    SPILE_COUNT),
		      CPUS);
		spile_remove(&shape, array, shared_keys(i));
	}
	check("slabs in use with no key left", slabs_in_use(), 0);
	destroy_array(array);
}
