// SPDX-License-Identifier: GPL-2.0-or-later
/* Arrays on one CPU. Random operations are made both on an array and on a model, a plain list. */
#include "testsuite/unit/containers/platform.h"

#include <glib.h>

enum {
	NUMBERS = 40,
	WORDS = 20,
	/* These are "", "a", "ab" and so on, so that the NUL falls on each byte of a word. */
	SHORT_WORDS = 10,
	STEPS = 12000,
	BY_NUMBER = 1,
	BY_WORD = 2,
};

/* The other words lie on both sides of what fits in an entry, and in several size classes. */
static const uint32_t long_lengths[WORDS - SHORT_WORDS] = { 19,	 27,  28,  35,	36,
							    100, 101, 499, 500, STRING_ROOM };

static struct spile_array_shape shape = {
	.name = "table",
	.key_count = 2,
	.keys = { { .is_key = true },
		  { .offset = sizeof(int64_t), .is_string = true, .is_key = true } },
	.value = { sizeof(int64_t) + SPILE_STRING_KEY_SIZE, false },
	.size = 2 * sizeof(int64_t) + SPILE_STRING_KEY_SIZE,
};
static struct spile_array *array;
static struct spile_context *c;

static struct row {
	int64_t number, word_length, value;
} model[NUMBERS * WORDS];
static uint32_t model_count;

/* The bytes after the NUL differ from call to call, as they do in a script's variables. */
static const union spile_key *keys_of(struct row row)
{
	static SPILE_STRING_STORAGE(STRING_ROOM) word;
	static union spile_key keys[2];

	memset(&word, (int)random_below(256), sizeof(word));
	for (int64_t i = 0; i < row.word_length; i++)
		word.initial.text[i] = (char)('a' + i % 26);
	spile_string_end_at(&word.string, row.word_length);
	keys[0].number = row.number;
	keys[1].string = &word.string;
	return keys;
}

static bool matches(struct row a, struct row b, uint32_t chosen)
{
	return (!(chosen & BY_NUMBER) || a.number == b.number) &&
	       (!(chosen & BY_WORD) || a.word_length == b.word_length);
}

static struct row *model_find(struct row row, uint32_t chosen)
{
	for (uint32_t i = 0; i < model_count; i++)
		if (matches(model[i], row, chosen))
			return &model[i];
	return NULL;
}

static void model_remove(struct row row, uint32_t chosen)
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < model_count; i++)
		if (!matches(model[i], row, chosen))
			model[kept++] = model[i];
	model_count = kept;
}

static void check_against_model(void)
{
	const struct spile_link *link = &array->order;

	check("count of entries", (int64_t)array->entries->taken, model_count);
	for (uint32_t i = 0; i < model_count; i++) {
		const struct spile_entry *entry = (const struct spile_entry *)link->next;

		check("the list has the model's order",
		      entry == spile_find(&shape, array, keys_of(model[i])), true);
		check("the list leads back", entry->order.previous == link, true);
		check("value", *value_of(array, entry), model[i].value);
		link = &entry->order;
	}
	check("the list ends there", link->next == &array->order && array->order.previous == link,
	      true);
}

static void add(struct row row)
{
	struct spile_entry *entry = spile_find_or_add(c, &shape, array, keys_of(row));
	struct row *found = model_find(row, BY_NUMBER | BY_WORD);

	if (!found && shape.capacity && model_count == shape.capacity) {
		if (!shape.wraps) {
			check("a full array refuses a new key", !entry, true);
			check("the refusal raises an error", end_hit(c), SPILE_PENDING_ERROR);
			check_text("the error", c->error->text, "table is full");
			return;
		}
		model_remove(model[0], BY_NUMBER | BY_WORD);
	}
	if (!found) {
		found = &model[model_count++];
		*found = (struct row){ row.number, row.word_length, 0 };
	}
	check("there is room for the key", !!entry, true);
	check("the value is the old one, or 0", *value_of(array, entry), found->value);
	*value_of(array, entry) = found->value = row.value;
}

static int64_t sort_key(struct row row, bool by_word, bool descending)
{
	return (by_word ? row.word_length : row.value) * (descending ? -1 : 1);
}

/* The model is sorted by selection, which leaves the rest in order, as a short limit does. */
static void sort(bool by_word, bool descending, uint32_t wanted)
{
	spile_array_sort(c, array, by_word ? shape.keys[1] : shape.value, descending, wanted);
	for (uint32_t place = 0; place < MIN(wanted, model_count); place++) {
		uint32_t best = place;

		for (uint32_t i = place; i < model_count; i++)
			if (sort_key(model[i], by_word, descending) <
			    sort_key(model[best], by_word, descending))
				best = i;

		const struct row leader = model[best];

		memmove(&model[place + 1], &model[place], (best - place) * sizeof(*model));
		model[place] = leader;
	}
	check_against_model();
}

static struct row random_row(void)
{
	const uint32_t word = random_below(WORDS);

	return (struct row){ (int64_t)random_below(NUMBERS) - NUMBERS / 2,
			     word < SHORT_WORDS ? word : long_lengths[word - SHORT_WORDS],
			     (int64_t)random_below(50) - 25 };
}

static void take_random_step(void)
{
	const struct row row = random_row();
	const uint32_t roll = random_below(2000), slice = BY_NUMBER + random_below(2);

	if (roll < 1200) {
		add(row);
	} else if (roll < 1600) {
		spile_remove(&shape, array, keys_of(row));
		model_remove(row, BY_NUMBER | BY_WORD);
	} else if (roll < 1960) {
		check("a key is found if it is there", !!spile_find(&shape, array, keys_of(row)),
		      !!model_find(row, BY_NUMBER | BY_WORD));
		check("a slice is found if it is there",
		      spile_array_has_slice(c, array, keys_of(row), slice),
		      !!model_find(row, slice));
	} else if (roll < 1980) {
		spile_array_remove_slice(c, array, keys_of(row), slice);
		model_remove(row, slice);
	} else if (roll < 1998) {
		sort(random_below(2), random_below(2), roll % 2 ? random_below(33) : UINT32_MAX);
	} else {
		check_against_model();
		spile_array_clear(c, array);
		model_count = 0;
	}
}

static void top_up(struct pool *pool)
{
	if (pool->capacity && !pool_is_low(pool))
		return;
	add_items(pool, 7);
	pool->low_mark = pool->capacity - 1;
}

/* Small blocks and a small table, so that both are added to many times. */
static void grow_at_once(struct spile_array *grown)
{
	top_up(&grown->store->entries);
	top_up(&grown->store->texts.slabs);
	add_buckets(grown);
}

static void set_up(uint32_t capacity, bool wraps)
{
	shape.capacity = capacity;
	shape.wraps = wraps;
	c = context_of(0);
	array = create_array(&shape, 1);
	platform.on_growth_request = grow_at_once;
	if (capacity) {
		add_items(&array->store->entries, capacity);
		add_items(&array->store->texts.slabs, capacity);
	} else {
		grow_at_once(array);
	}
}

static void follow_model(uint32_t capacity, bool wraps)
{
	uint32_t most = 0;

	set_up(capacity, wraps);
	for (uint32_t step = 0; step < STEPS; step++) {
		describe("step %u", step);
		take_random_step();
		most = MAX(most, model_count);
	}
	check_against_model();
	check("the array was full, or grew large", most >= (capacity ?: 256), true);
	check("entries are used again", array->store->entries.capacity <= most + 14, true);
	while (model_count)
		spile_remove(&shape, array, keys_of(model[--model_count]));
	check("slabs in use with no key left", (int64_t)pool_taken(&array->store->texts.slabs), 0);
	destroy_array(array);
}

CASE(growing_array_agrees_with_the_model)
{
	follow_model(0, false);
}

CASE(fixed_array_overflows_at_exactly_its_size)
{
	follow_model(100, false);
}

CASE(wrapping_array_drops_its_first_key)
{
	follow_model(100, true);
}

static void fill(uint32_t count)
{
	set_up(0, false);
	while (model_count < count)
		add(random_row());
}

CASE(array_is_whole_after_its_hit_runs_out_of_work)
{
	fill(300);
	platform.refuses_work = true;
	spile_array_sort(c, array, shape.value, false, INT64_MAX);
	check("a full sort is refused before it starts", end_hit(c), SPILE_PENDING_ERROR);
	check_against_model();

	c->work_left = 0;
	spile_array_remove_slice(c, array, keys_of(model[0]), BY_WORD);
	check("deleting a slice stops", end_hit(c), SPILE_PENDING_ERROR);
	check_against_model();

	c->work_left = 5000;
	spile_array_sort(c, array, shape.value, false, 10);
	check("a sort with a limit is broken off", end_hit(c), SPILE_PENDING_ERROR);
	for (const struct spile_link *link = array->order.next; link != &array->order;
	     link = link->next)
		model_count--;
	check("entries that the broken sort lost", model_count, 0);
	destroy_array(array);
}

CASE(foreach_ends_when_its_body_deletes_the_array)
{
	fill(3);

	const struct spile_entry *first = spile_entry_after(array, &array->order);

	check("there is a second turn", !!spile_next_turn(array, first), true);
	spile_array_clear(c, array);
	check("there is no turn after the deletion", !spile_next_turn(array, first), true);
	destroy_array(array);
}
