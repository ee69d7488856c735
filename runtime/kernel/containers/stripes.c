// SPDX-License-Identifier: GPL-2.0-or-later
/* The changes to a striped array that are too rare or too long to be inline. See stripes.h. */
#include "runtime/kernel/containers/bitmap.h"
#include "runtime/kernel/containers/spin.h"
#include "runtime/kernel/containers/store.h"

enum {
	MOST_SPARES = 16, /* in one stripe */
	WORK_TO_GATHER = 40, /* one entry */
	WORK_TO_CLEAR = 16, /* one stripe */
};

static uint32_t number_of(const struct spile_array *array, const struct spile_stripe *stripe)
{
	return stripe - array->stripes;
}

bool spile_may_use_stripe(struct spile_context *c, const struct spile_array *array,
			  struct spile_lock *lock, enum spile_lock_mode mode)
{
	const struct spile_global_lock *whole = array->shape->lock;

	return c->probe->context == SPILE_IN_SLEEPABLE ||
	       (whole && spile_holds(c, &whole->lock) && whole->lock.mode == SPILE_LOCK_WRITE) ||
	       spile_require_stripe(c, lock, mode, array->shape->name);
}

/* Trees -------------------------------------------------------------------------------------- */

static struct spile_entry **first_child(struct spile_node *node)
{
	for (uint32_t i = 0; i < SPILE_CHILDREN; i++)
		if (node->children[i])
			return &node->children[i];
	return NULL;
}

/* The path to an entry leads to all its descendants too, so any leaf of them can take its place. */
void spile_cut_out(const struct spile_array_shape *shape, struct spile_entry **link)
{
	struct spile_node *const node = spile_node_in(shape, *link);
	struct spile_entry **to_leaf = link, **to_child, *leaf;

	while ((to_child = first_child(spile_node_in(shape, *to_leaf))))
		to_leaf = to_child;
	leaf = *to_leaf;
	*to_leaf = NULL;
	if (to_leaf == link)
		return;
	for (uint32_t i = 0; i < SPILE_CHILDREN; i++) {
		spile_node_in(shape, leaf)->children[i] = node->children[i];
		node->children[i] = NULL;
	}
	*link = leaf;
}

/* The pool. The caller holds the array's latch, or has the whole array ----------------------- */

/*
 * Returns every spare to the pool. A stripe then keeps none until it next comes to the pool itself,
 * so if the pool is still empty, the array is full. On false the hit has been skipped.
 */
static bool recall_spares(struct spile_context *c, struct spile_array *array)
{
	struct array_store *store = array->store;
	uint64_t spins = 0;

	for (uint32_t number = 0;
	     bitmap_take_next(store->stripes.keeping, SPILE_STRIPES, &number);) {
		struct spile_stripe *stripe = &array->stripes[number];
		struct spile_entry *spare;

		while (!spile_latch_spares(array->shape, stripe)) {
			if (!spile_wait_for_latch(c, store, &spins)) {
				bitmap_add(store->stripes.keeping, number);
				return false;
			}
		}
		while ((spare = spile_take_spare(stripe)))
			pool_give(&store->entries, spare);
		stripe->room_for_spares = 0;
		spile_unlatch_spares(array->shape, stripe);
	}
	return true;
}

static struct spile_entry *draw(struct spile_context *c, struct spile_array *array,
				struct spile_stripe *stripe)
{
	struct array_store *store = array->store;
	struct spile_entry *entry = spile_take_spare(stripe) ?: pool_take(&store->entries);

	if (!entry && array->shape->capacity && recall_spares(c, array))
		entry = pool_take(&store->entries);
	if (!entry)
		return NULL;
	if (!spile_take_key_room(array, entry, c->keys)) {
		pool_give(&store->entries, entry);
		return NULL;
	}
	bitmap_add(store->stripes.used, number_of(array, stripe));
	*spile_node_in(array->shape, entry) = (struct spile_node){ .stamp = 0 };
	return entry;
}

struct spile_entry *spile_draw_entry(struct spile_context *c, struct spile_array *array,
				     struct spile_stripe *stripe)
{
	struct spile_entry *entry;

	if (spile_unlikely(store_is_low(array->store)))
		spile_growth_request(c, array);
	if (!spile_latch_store(c, array->store))
		return NULL;
	entry = draw(c, array, stripe);
	/* The error's message depends on how full the pool is, which the latch keeps as it was. */
	if (!entry && !(c->pending & SPILE_PENDING_SKIPPED))
		spile_growth_fail(c, array);
	unlatch_store(array->store);
	return entry;
}

static void take_back(struct spile_array *array, struct spile_stripe *stripe,
		      struct spile_entry **link)
{
	struct spile_entry *const entry = *link;

	spile_cut_out(array->shape, link);
	if (spile_is_listed(array->shape, entry))
		spile_unlink(&entry->order);
	spile_give_key_room(array, entry);
	if (!stripe->spares && !stripe->room_for_spares) {
		stripe->room_for_spares = MOST_SPARES;
		bitmap_add(array->store->stripes.keeping, number_of(array, stripe));
	}
	if (!spile_keep_spare(stripe, entry))
		pool_give(&array->store->entries, entry);
}

void spile_return_entry(struct spile_context *c, struct spile_array *array,
			struct spile_stripe *stripe, struct spile_entry **link)
{
	if (spile_latch_store(c, array->store)) {
		take_back(array, stripe, link);
		unlatch_store(array->store);
	}
}

/* The whole array ---------------------------------------------------------------------------- */

void spile_remove_from_stripe(struct spile_array *array, struct spile_entry *entry)
{
	const struct spile_array_shape *shape = array->shape;
	union spile_key keys[SPILE_MOST_KEYS];
	struct spile_stripe *stripe;

	for (uint32_t i = 0; i < shape->key_count; i++) {
		if (shape->keys[i].is_string)
			keys[i].string = spile_key_string(entry, shape->keys[i].offset);
		else
			keys[i].number = *(int64_t *)spile_field_at(entry, shape->keys[i].offset);
	}
	stripe = spile_stripe_at(array, spile_spread_keys(shape, keys));
	take_back(array, stripe, spile_link_to(shape, array, stripe, keys));
}

/* A stripe's lock is left alone, since it may serve another array too. */
void spile_clear_stripes(struct spile_context *c, struct spile_array *array)
{
	struct stripe_sets *sets = &array->store->stripes;

	for (uint32_t number = 0; bitmap_take_next(sets->used, SPILE_STRIPES, &number);) {
		struct spile_stripe *stripe = &array->stripes[number];

		stripe->root = stripe->spares = NULL;
		stripe->room_for_spares = 0;
		stripe->has_unlisted = false;
		spile_charge(c, WORK_TO_CLEAR);
	}
	__builtin_memset(sets, 0, sizeof(*sets));
}

void spile_note_unlisted(struct spile_array *array, struct spile_stripe *stripe)
{
	const uint32_t number = number_of(array, stripe);

	stripe->has_unlisted = true;
	__atomic_fetch_or(&array->store->stripes.unlisted[number / 64], 1ULL << number % 64,
			  __ATOMIC_RELAXED);
}

/*
 * Appends the tree's unlisted entries to `list`, and counts them. Returns false if the hit may do
 * no more. The entries that are still to be visited are linked by `chain`.
 */
static bool list_tree(struct spile_context *c, const struct spile_array_shape *shape,
		      struct spile_entry *root, struct spile_link *list, uint64_t *count)
{
	if (root)
		root->chain = NULL;
	for (struct spile_entry *entry = root, *next; entry; entry = next) {
		struct spile_entry *const *children = spile_node_in(shape, entry)->children;

		if (!spile_work(c, WORK_TO_GATHER))
			return false;
		next = entry->chain;
		for (uint32_t i = 0; i < SPILE_CHILDREN; i++) {
			if (children[i]) {
				children[i]->chain = next;
				next = children[i];
			}
		}
		if (!spile_is_listed(shape, entry)) {
			spile_append_link(list, &entry->order);
			spile_node_in(shape, entry)->is_listed = true;
			++*count;
		}
	}
	return true;
}

void spile_gather(struct spile_context *c, struct spile_array *array)
{
	const struct spile_array_shape *shape = array->shape;
	const struct spile_field stamp = { shape->size + offsetof(struct spile_node, stamp) };
	uint64_t *const unlisted = array->store->stripes.unlisted;
	struct spile_link joining = { &joining, &joining };
	uint64_t count = 0;

	for (uint32_t number = 0; bitmap_take_next(unlisted, SPILE_STRIPES, &number);) {
		if (!list_tree(c, shape, array->stripes[number].root, &joining, &count)) {
			bitmap_add(unlisted, number);
			break;
		}
		array->stripes[number].has_unlisted = false;
	}
	if (!count)
		return;
	if (shape->walk == SPILE_WALKED_IN_ORDER)
		spile_sort_list(c, &joining, count, stamp, false);
	joining.next->previous = array->order.previous;
	array->order.previous->next = joining.next;
	joining.previous->next = &array->order;
	array->order.previous = joining.previous;
}
