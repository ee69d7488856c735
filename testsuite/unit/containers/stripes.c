// SPDX-License-Identifier: GPL-2.0-or-later
/* Striped arrays. Of the two keys, only the first chooses the stripe, so that trees grow deep. */
#include "testsuite/unit/containers/platform.h"

#include <glib.h>

enum {
	OWNERS = 6,
	ITEMS = 150,
	STEPS = 20000,
	BY_OWNER = 1,
};

static struct spile_array_shape shape = {
	.name = "table",
	.key_count = 2,
	.keys = { { .is_key = true }, { .offset = sizeof(int64_t), .is_key = true } },
	.value = { 2 * sizeof(int64_t) },
	.size = 3 * sizeof(int64_t),
	.stripe_columns = BY_OWNER,
	.lock = &locks[0],
	.walk = SPILE_WALKED_IN_ORDER,
};
static struct spile_array *array;

static const struct spile_lock_set by_key = { LOCK_SET(USE(0, UPDATE)), .stripe_count = 1,
					      .stripe_modes = { SPILE_LOCK_WRITE } };
static const struct spile_lock_set whole = { LOCK_SET(USE(0, WRITE)) };

#define KEYS(owner, item) ((const union spile_key[]){ { owner }, { item } })

static void set_up(uint32_t capacity, uint32_t entries)
{
	shape.capacity = capacity;
	shape.stripe_owner = array = create_array(&shape, 0);
	add_items(&array->store->entries, entries);
}

static struct spile_context *lock_key(uint32_t cpu, int64_t owner)
{
	struct spile_context *c = context_of(cpu);

	c->stripes[0] = spile_stripe_lock(array, spile_spread_number(0, owner));
	lock_until_taken(c, &by_key);
	return c;
}

/* Returns false if the array is full. */
static bool put(uint32_t cpu, int64_t owner, int64_t item, int64_t value)
{
	struct spile_context *c = lock_key(cpu, owner);
	const struct spile_entry *entry =
		spile_find_or_add_striped(c, &shape, array, KEYS(owner, item));

	if (entry)
		*value_of(array, entry) = value;
	check("an error comes with each failure", !!(end_hit(c) & SPILE_PENDING_ERROR), !entry);
	return entry;
}

static int64_t get(uint32_t cpu, int64_t owner, int64_t item)
{
	struct spile_context *c = lock_key(cpu, owner);
	const struct spile_entry *entry = spile_find_striped(c, &shape, array, KEYS(owner, item));
	const int64_t value = entry ? *value_of(array, entry) : 0;

	end_hit(c);
	return value;
}

static void drop(uint32_t cpu, int64_t owner, int64_t item)
{
	spile_remove_striped(lock_key(cpu, owner), &shape, array, KEYS(owner, item));
	end_hit(context_of(cpu));
}

/* The model has each element's value, which is the step that added it, or 0. */
static int64_t model[OWNERS][ITEMS];

static void check_list(struct spile_context *c)
{
	int64_t last = 0, count = 0;
	const struct spile_entry *entry;

	spile_gather(c, array);
	for_each_entry(c, entry, array, 1) {
		const int64_t *fields = spile_field_at(entry, 0);

		check("a listed value", fields[2], model[fields[0]][fields[1]]);
		check("the list is in the order of insertion", fields[2] > last, true);
		last = fields[2];
		count++;
	}
	for (uint32_t i = 0; i < OWNERS * ITEMS; i++)
		count -= model[i / ITEMS][i % ITEMS] != 0;
	check("entries beyond the model's", count, 0);
}

static void change_whole(struct spile_context *c, int64_t owner)
{
	const uint32_t roll = random_below(10);

	lock_until_taken(c, &whole);
	if (roll == 0) {
		spile_array_clear(c, array);
		memset(model, 0, sizeof(model));
	} else if (roll < 3) {
		spile_array_remove_slice(c, array, KEYS(owner, 0), BY_OWNER);
		memset(model[owner], 0, sizeof(model[owner]));
	} else {
		check_list(c);
	}
	end_hit(c);
}

CASE(striped_array_agrees_with_a_model)
{
	set_up(0, OWNERS * ITEMS);
	for (int64_t step = 1; step <= STEPS; step++) {
		const uint32_t cpu = random_below(CPUS), owner = random_below(OWNERS);
		const uint32_t item = random_below(ITEMS), roll = random_below(300);

		describe("step %" G_GINT64_FORMAT, step);
		check("the value", get(cpu, owner, item), model[owner][item]);
		if (!roll) {
			change_whole(context_of(cpu), owner);
		} else if (roll < 120) {
			drop(cpu, owner, item);
			model[owner][item] = 0;
		} else if (!model[owner][item]) {
			check("there is room", put(cpu, owner, item, step), true);
			model[owner][item] = step;
		}
	}
	destroy_array(array);
}

CASE(adding_and_deleting_a_key_leaves_the_pool_alone)
{
	set_up(10, 10);
	put(0, 77, 0, 1);
	drop(0, 77, 0);
	array->store->is_latched = true;
	for (int64_t item = 0; item < 100; item++) {
		check("the key is added", put(0, 77, item, 1), true);
		drop(0, 77, item);
	}
	check("spins", (int64_t)spins, 0);
	destroy_array(array);
}

CASE(delete_behind_a_stalled_cpu_leaves_the_entry_whole)
{
	struct spile_context *c = context_of(0);

	set_up(0, 1);
	put(0, 1, 2, model[1][2] = 3);
	lock_until_taken(c, &whole);
	spile_gather(c, array);
	end_hit(c);

	array->store->is_latched = true;
	spile_remove_striped(lock_key(0, 1), &shape, array, KEYS(1, 2));
	check("the hit is skipped", !!(end_hit(c) & SPILE_PENDING_SKIPPED), true);
	check("the value in the tree", get(0, 1, 2), 3);
	check_list(c);
	destroy_array(array);
}

CASE(neighbouring_numbers_have_different_stripes)
{
	set_up(0, 1);
	for (int64_t first = 0; first < 5000000; first += 499979)
		for (int64_t distance = 1; distance < 600; distance++)
			check("two numbers have one stripe",
			      spile_stripe_lock(array, spile_spread_number(0, first)) ==
				      spile_stripe_lock(array,
							spile_spread_number(0, first + distance)),
			      false);
	destroy_array(array);
}

CASE(key_that_was_foreseen_wrongly_is_locked_late)
{
	set_up(0, 1);

	struct spile_context *c = lock_key(0, 1);
	const struct spile_lock *actual = spile_stripe_lock(array, spile_spread_number(0, 2));

	check("the key is added", !!spile_find_or_add_striped(c, &shape, array, KEYS(2, 0)), true);
	check("the hit has its stripe", spile_holds(c, actual), true);
	end_hit(c);
	check("the stripe is free again", (int64_t)actual->holder, SPILE_LOCK_FREE);
	destroy_array(array);
}

/* Each CPU keeps its share of a full array, but moves it from stripe to stripe. */
static void move_own_keys(uint32_t cpu)
{
	for (int64_t step = 0; step < STEPS / 10; step++) {
		if (step >= OWNERS)
			drop(cpu, (step - OWNERS) * CPUS + cpu, 0);
		check("there is room for the key", put(cpu, step * CPUS + cpu, 0, 1), true);
	}
}

CASE(sized_array_overflows_at_exactly_its_size_whoever_has_the_spares)
{
	set_up(CPUS * OWNERS, CPUS * OWNERS);
	run_threads(CPUS, move_own_keys);
	check("one more key fits", put(0, -1, 0, 1), false);
	destroy_array(array);
}

CASE(gather_that_is_broken_off_goes_on_later)
{
	struct spile_context *c = context_of(0);

	shape.walk = SPILE_WALKED_IN_ANY_ORDER;
	set_up(0, ITEMS);
	for (int64_t item = 0; item < ITEMS; item++)
		put(0, item % 2, item, 1);
	lock_until_taken(c, &whole);
	platform.refuses_work = true;
	c->work_left = 500;
	spile_gather(c, array);
	check("the hit fails", !!(end_hit(c) & SPILE_PENDING_ERROR), true);

	platform.refuses_work = false;
	lock_until_taken(c, &whole);
	spile_array_remove_slice(c, array, KEYS(0, 0), BY_OWNER);
	end_hit(c);
	for (int64_t item = 0; item < ITEMS; item++)
		check("what is left", get(0, item % 2, item), item % 2);
	destroy_array(array);
}
