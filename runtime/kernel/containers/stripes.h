/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Striped arrays, in which hits with different keys add, change and delete entries at the same
 * time, and write no cache line in common. This header is part of script.h.
 *
 * Stripes. Some of an entry's keys, which the translator chooses, hash to one of SPILE_STRIPES
 * stripes. A hit locks its keys' stripes with its other locks (locks.h), and has them to its end.
 * Arrays that are used at the same keys have one `stripe_owner`, whose locks serve them all. A hit
 * that needs every entry, as a foreach does, takes the array's own lock in WRITE mode instead, and
 * all the others hold that lock in UPDATE mode.
 *
 * Trees. A stripe's entries form a digital search tree: every node is an entry, and the next bits
 * of the hash of all the keys choose the child. So a stripe needs no table, and stays quick however
 * many keys fall in it. Most trees have one entry or none.
 *
 * Spares. A stripe keeps a few of its deleted entries, to use again. Only when it has none, or too
 * many, does it go to the array's pool, under the array's latch (store.h). An array of a fixed size
 * must overflow at exactly that size. So when its pool is empty it recalls all the spares, and each
 * stripe has a latch of its own for that.
 *
 * Order. Linking a new entry into the array's list would write the list's head. So an entry joins
 * the list only when a hit needs all the entries, and calls spile_gather(). If a foreach can see
 * the order, each new entry has a stamp from a clock, and those that join are sorted by it.
 */
#pragma once

#include "runtime/kernel/containers/array.h"
#include "runtime/kernel/containers/locks.h"

enum {
	SPILE_STRIPE_BITS = 10,
	SPILE_STRIPES = 1 << SPILE_STRIPE_BITS,
	SPILE_CHILD_BITS = 2,
	SPILE_CHILDREN = 1 << SPILE_CHILD_BITS,
};

struct spile_stripe {
	struct spile_lock lock; /* is used only in a `stripe_owner` */
	struct spile_entry *root;
	struct spile_entry
		*spares; /* linked by `chain`; they have no children and no outside text */
	uint32_t room_for_spares;
	uint32_t is_latched; /* guards the spares of an array of a fixed size */
	bool has_unlisted; /* some entry may not be in the array's list */
} __attribute__((aligned(64)));

/* What follows an entry's fields. */
struct spile_node {
	struct spile_entry *children[SPILE_CHILDREN];
	uint64_t stamp;
	bool is_listed; /* the entry is in the array's list */
};

SPILE_INLINE struct spile_node *spile_node_in(const struct spile_array_shape *shape,
					      const struct spile_entry *entry)
{
	return spile_field_at(entry, shape->size);
}

/*
 * These two add a key to the hash that chooses a stripe. That is Fibonacci hashing, with no seed,
 * since it keeps numbers that are close, as those of CPUs and of a process's threads are, apart.
 */
SPILE_INLINE uint64_t spile_spread_number(uint64_t hash, int64_t key)
{
	return (hash + (uint64_t)key) * 0x9e3779b97f4a7c15ULL;
}

SPILE_INLINE uint64_t spile_spread_string(uint64_t hash, const struct spile_string *key)
{
	return spile_string_hash(key, hash);
}

SPILE_INLINE struct spile_stripe *spile_stripe_at(const struct spile_array *array, uint64_t spread)
{
	return &array->stripes[spread >> (64 - SPILE_STRIPE_BITS)];
}

SPILE_INLINE struct spile_lock *spile_stripe_lock(const struct spile_array *owner, uint64_t spread)
{
	return &spile_stripe_at(owner, spread)->lock;
}

SPILE_INLINE uint64_t spile_spread_keys(const struct spile_array_shape *shape,
					const union spile_key *keys)
{
	uint64_t spread = 0;

#pragma GCC unroll 9
	for (uint32_t i = 0; i < shape->key_count; i++)
		if (shape->stripe_columns >> i & 1)
			spread = shape->keys[i].is_string ?
					 spile_spread_string(spread, keys[i].string) :
					 spile_spread_number(spread, keys[i].number);
	return spread;
}

/* The slow path of spile_stripe_for(), for a hit that does not have the stripe to itself. */
bool spile_may_use_stripe(struct spile_context *c, const struct spile_array *array,
			  struct spile_lock *lock, enum spile_lock_mode mode);

/*
 * Returns the stripe of these keys, or NULL after raising an error. The translator may have
 * foreseen the keys wrongly, so no use of a stripe goes unchecked.
 */
SPILE_INLINE struct spile_stripe *spile_stripe_for(struct spile_context *c,
						   const struct spile_array_shape *shape,
						   const struct spile_array *array,
						   const union spile_key *keys,
						   enum spile_lock_mode mode)
{
	const uint64_t spread = spile_spread_keys(shape, keys);
	struct spile_lock *const lock = spile_stripe_lock(shape->stripe_owner, spread);
	struct spile_stripe *const stripe = spile_stripe_at(array, spread);

	if (spile_unlikely(!spile_holds(c, lock)) && !spile_may_use_stripe(c, array, lock, mode))
		return NULL;
	if (!stripe)
		__builtin_unreachable();
	return stripe;
}

/* Returns the pointer to the entry with these keys. If that is NULL, a new entry belongs there. */
SPILE_INLINE struct spile_entry **spile_link_to(const struct spile_array_shape *shape,
						const struct spile_array *array,
						struct spile_stripe *stripe,
						const union spile_key *keys)
{
	struct spile_entry **link = &stripe->root;

	if (!*link || spile_has_keys(shape, *link, keys, ~0U))
		return link;

	uint64_t path = spile_hash_keys(shape, array, keys);

	do {
		link = &spile_node_in(shape, *link)->children[path % SPILE_CHILDREN];
		path = path >> SPILE_CHILD_BITS | path << (64 - SPILE_CHILD_BITS);
	} while (*link && !spile_has_keys(shape, *link, keys, ~0U));
	return link;
}

/* Returns NULL if the array has no such keys, or after raising an error. */
SPILE_INLINE struct spile_entry *spile_find_striped(struct spile_context *c,
						    const struct spile_array_shape *shape,
						    const struct spile_array *array,
						    const union spile_key *keys)
{
	struct spile_stripe *stripe = spile_stripe_for(c, shape, array, keys, SPILE_LOCK_READ);

	return stripe ? *spile_link_to(shape, array, stripe, keys) : NULL;
}

/* On false the spares are being recalled. */
SPILE_INLINE bool spile_latch_spares(const struct spile_array_shape *shape,
				     struct spile_stripe *stripe)
{
	return !shape->capacity ||
	       !__atomic_exchange_n(&stripe->is_latched, true, __ATOMIC_ACQUIRE);
}

SPILE_INLINE void spile_unlatch_spares(const struct spile_array_shape *shape,
				       struct spile_stripe *stripe)
{
	if (shape->capacity)
		__atomic_store_n(&stripe->is_latched, false, __ATOMIC_RELEASE);
}

/* These two need the stripe's latch or the array's. */
SPILE_INLINE struct spile_entry *spile_take_spare(struct spile_stripe *stripe)
{
	struct spile_entry *const entry = stripe->spares;

	if (entry) {
		stripe->spares = entry->chain;
		stripe->room_for_spares++;
	}
	return entry;
}

SPILE_INLINE bool spile_keep_spare(struct spile_stripe *stripe, struct spile_entry *entry)
{
	if (spile_unlikely(!stripe->room_for_spares))
		return false;
	stripe->room_for_spares--;
	entry->chain = stripe->spares;
	stripe->spares = entry;
	return true;
}

/*
 * Gives an entry with no children, and with room for the keys that are in the context. Returns NULL
 * after raising an error or skipping the hit.
 */
struct spile_entry *spile_draw_entry(struct spile_context *c, struct spile_array *array,
				     struct spile_stripe *stripe);
/* Notes that the stripe has an entry that is not in the list. */
void spile_note_unlisted(struct spile_array *array, struct spile_stripe *stripe);
/* Returns a number that is above the stamp of every entry that was added before, on any CPU. */
uint64_t spile_insertion_stamp(struct spile_context *c);

/* Returns the entry for the keys, adding it if need be, or NULL as spile_draw_entry() does. */
SPILE_INLINE struct spile_entry *spile_find_or_add_striped(struct spile_context *c,
							   const struct spile_array_shape *shape,
							   struct spile_array *array,
							   const union spile_key *keys)
{
	struct spile_stripe *stripe = spile_stripe_for(c, shape, array, keys, SPILE_LOCK_WRITE);

	if (!stripe)
		return NULL;

	struct spile_entry **const link = spile_link_to(shape, array, stripe, keys);
	struct spile_entry *entry = *link;

	if (entry)
		return entry;
	if (spile_keys_fit_inside(shape, keys) && spile_latch_spares(shape, stripe)) {
		entry = spile_take_spare(stripe);
		spile_unlatch_spares(shape, stripe);
	}
	if (spile_unlikely(!entry)) {
		spile_pass_keys(c, shape, keys);
		entry = spile_draw_entry(c, array, stripe);
		if (!entry)
			return NULL;
	}
	spile_fill_entry(shape, entry, keys);
	if (shape->walk != SPILE_NEVER_WALKED) {
		spile_node_in(shape, entry)->is_listed = false;
		if (spile_unlikely(!stripe->has_unlisted))
			spile_note_unlisted(array, stripe);
	}
	if (shape->walk == SPILE_WALKED_IN_ORDER)
		spile_node_in(shape, entry)->stamp = spile_insertion_stamp(c);
	return *link = entry;
}

SPILE_INLINE bool spile_has_children(const struct spile_node *node)
{
	uint64_t any = 0;

#pragma GCC unroll 4
	for (uint32_t i = 0; i < SPILE_CHILDREN; i++)
		any |= (uint64_t)node->children[i];
	return any;
}

SPILE_INLINE bool spile_is_listed(const struct spile_array_shape *shape,
				  const struct spile_entry *entry)
{
	return shape->walk != SPILE_NEVER_WALKED && spile_node_in(shape, entry)->is_listed;
}

/* Takes the entry at `link` out of its tree, and leaves it with no children. */
void spile_cut_out(const struct spile_array_shape *shape, struct spile_entry **link);
/* Removes the entry at `link`, with its texts and its place in the list, or skips the hit. */
void spile_return_entry(struct spile_context *c, struct spile_array *array,
			struct spile_stripe *stripe, struct spile_entry **link);

/* Removes the entry with these keys, if there is one. It may raise an error, or skip the hit. */
SPILE_INLINE void spile_remove_striped(struct spile_context *c,
				       const struct spile_array_shape *shape,
				       struct spile_array *array, const union spile_key *keys)
{
	struct spile_stripe *stripe = spile_stripe_for(c, shape, array, keys, SPILE_LOCK_WRITE);

	if (!stripe)
		return;

	struct spile_entry **const link = spile_link_to(shape, array, stripe, keys);
	struct spile_entry *const entry = *link;
	bool is_kept = false;

	if (!entry)
		return;
	if (!spile_is_listed(shape, entry) && !spile_has_outside_text(shape, entry) &&
	    spile_latch_spares(shape, stripe)) {
		is_kept = spile_keep_spare(stripe, entry);
		if (is_kept && spile_unlikely(spile_has_children(spile_node_in(shape, entry))))
			spile_cut_out(shape, link);
		else if (is_kept)
			*link = NULL;
		spile_unlatch_spares(shape, stripe);
	}
	if (spile_unlikely(!is_kept))
		spile_return_entry(c, array, stripe, link);
}

/*
 * Puts all the entries in the array's list, for a hit that has the whole array. It charges its work
 * by the entry, and so may pause or raise an error.
 */
void spile_gather(struct spile_context *c, struct spile_array *array);
