/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A script's associative arrays. This header is part of script.h, so that each lookup is compiled
 * inline for its own array's keys.
 *
 * An array is a hash table with chains. A doubly linked list also runs through its entries, in the
 * order of insertion or of the last sort, and foreach follows that list. A striped array has the
 * same entries and the same list, but no table (stripes.h).
 *
 * Keys. A string key lies in its entry if it is short, and otherwise in a slot of about its own
 * length (texts.h). The entry points to it either way, so a lookup need not tell the two apart.
 *
 * Growth. A handler can neither allocate nor afford to rehash a large table, so:
 *
 * - Entries, tallies, sketches and texts come from pools (pool.h), which storage/growth.c tops up.
 * - The table grows by linear hashing: each new entry splits one bucket in two. `extent` says how
 *   many buckets are in use, and a hash that names a later one falls back to the bucket that will
 *   be split to make it.
 * - The buckets lie in segments that double in size and never move. If the next segment has not
 *   come yet, the chains grow longer until it has.
 *
 * Concurrency. Hits that only read an array, or only add to it or use <<< on it, run at the same
 * time as others that do the same. Any other hit has the array to itself (locks.h). So the one race
 * is between hits that add or use <<<. They look keys up with no lock, and add entries under the
 * array's latch (store.h). That is sound because:
 *
 * - An entry is filled in before a release links it into its chain, and none is removed meanwhile.
 * - A split keeps each chain's order, so a lookup that races with one may miss its key, but ends.
 * - A lookup that misses looks again under the latch before it adds, so no key is there twice.
 * - Each CPU writes only its own tally of an entry, or its own delta (deltas.h).
 */
#pragma once

#include "runtime/kernel/containers/sketch.h"

/* Has the layout of the kernel's list_head. */
struct spile_link {
	struct spile_link *next, *previous;
};

/* The keys and the value follow, at the offsets that the array's shape gives. */
struct spile_entry {
	struct spile_link order;
	struct spile_entry *chain; /* the next in its bucket */
	uint64_t hash;
};

struct spile_field {
	uint32_t offset; /* from the end of the struct spile_entry */
	bool is_string;
	bool is_key; /* a string key is a struct spile_key_text, and a string value is the string */
};

/* The field of a string key. */
struct spile_key_text {
	struct spile_string *string;
	union {
		SPILE_STRING_STORAGE(SPILE_SHORT_KEY_ROOM) inside;
		struct text_slab *slab; /* that holds a longer string */
	};
};

_Static_assert(sizeof(struct spile_key_text) == SPILE_STRING_KEY_SIZE, "the translator's layout");

/* What the translator knows of an array. It is constant, so inline code is specialised by it. */
struct spile_array_shape {
	const char *name;
	uint32_t key_count;
	struct spile_field keys[SPILE_MOST_KEYS];
	struct spile_field value; /* for aggregates: a number to sort by */
	uint32_t size; /* of the fields; an aggregate's list of tallies follows them */
	const struct spile_aggregate_shape *aggregate; /* NULL unless the values are aggregates */
	uint32_t capacity; /* 0 if it grows */
	bool capacity_is_declared; /* by the script, rather than by -DMAXMAPENTRIES */
	bool wraps; /* when it is full, a new key replaces the first in the list */
	bool is_summed; /* so several hits may add entries at once */

	/* For a striped array. */
	uint32_t stripe_columns; /* a bit for each key that chooses the stripe; else 0 */
	const struct spile_array *stripe_owner;
	const struct spile_global_lock *lock; /* NULL if no atomic handler needs the whole array */
	enum spile_array_walk walk;
};

/* The part of a pool that inline code uses. */
struct spile_pool_front {
	uint64_t taken; /* how many items are in use */
	struct spile_entry *returned; /* the items that were given back, linked by `chain` */
};

struct spile_array {
	const struct spile_array_shape *shape;
	uint64_t seed; /* random, so that a traced program cannot choose keys that collide */
	/* The low half counts the buckets in use, and the high half is a mask that covers their
	 * numbers. They share a word so that a lookup reads both at once. */
	uint64_t extent;
	/* The segments, by the highest bit of a bucket's number. Each pointer is biased, so that
	 * the whole number indexes it. */
	struct spile_entry **buckets[32];
	struct spile_stripe *stripes; /* NULL unless the array is striped */
	struct spile_link order; /* the head of the list */
	struct array_store *store;
	struct spile_pool_front *entries; /* points into the store */
};

SPILE_INLINE void *spile_field_at(const struct spile_entry *entry, uint32_t offset)
{
	return (char *)(entry + 1) + offset;
}

SPILE_INLINE struct spile_string *spile_key_string(const struct spile_entry *entry, uint32_t offset)
{
	return ((const struct spile_key_text *)spile_field_at(entry, offset))->string;
}

SPILE_INLINE bool spile_is_long_key(const struct spile_string *string)
{
	return string->length > SPILE_SHORT_KEY_ROOM;
}

/* Whether an entry with these keys needs no room outside itself. It is constant for numbers. */
SPILE_INLINE bool spile_keys_fit_inside(const struct spile_array_shape *shape,
					const union spile_key *keys)
{
#pragma GCC unroll 9
	for (uint32_t i = 0; i < shape->key_count; i++)
		if (shape->keys[i].is_string && spile_is_long_key(keys[i].string))
			return false;
	return true;
}

/* Whether the entry holds room that spile_give_key_room() must return. It is constant likewise. */
SPILE_INLINE bool spile_has_outside_text(const struct spile_array_shape *shape,
					 const struct spile_entry *entry)
{
#pragma GCC unroll 9
	for (uint32_t i = 0; i < shape->key_count; i++)
		if (shape->keys[i].is_string &&
		    spile_is_long_key(spile_key_string(entry, shape->keys[i].offset)))
			return true;
	return false;
}

/*
 * These two may have one caller at a time for each array, beside any lookups. Neither writes
 * anything but the array's texts and the entry's keys, and neither does anything for short keys.
 *
 * The first gives a new entry room for its long keys, which spile_fill_entry() then fills. If there
 * is not room for all, it takes none and returns false. The second takes the room back from an
 * entry that has been filled, and that no lookup is reading.
 */
bool spile_take_key_room(struct spile_array *array, struct spile_entry *entry,
			 const union spile_key *keys);
void spile_give_key_room(struct spile_array *array, const struct spile_entry *entry);

/* An entry's list of tallies (tallies.h). Gives NULL, an empty aggregate, for no entry. */
SPILE_INLINE struct spile_tally **spile_tallies_of(const struct spile_array_shape *shape,
						   const struct spile_entry *entry)
{
	return entry ? spile_field_at(entry, shape->size) : NULL;
}

SPILE_INLINE uint64_t spile_hash_keys(const struct spile_array_shape *shape,
				      const struct spile_array *array, const union spile_key *keys)
{
	uint64_t hash = array->seed;

#pragma GCC unroll 9
	for (uint32_t i = 0; i < shape->key_count; i++)
		hash = shape->keys[i].is_string ? spile_string_hash(keys[i].string, hash) :
						  spile_mix(hash, (uint64_t)keys[i].number);
	return hash;
}

/* Gives 0 for 0. */
SPILE_INLINE uint32_t spile_highest_bit(uint32_t number)
{
	return 31 ^ (uint32_t)__builtin_clz(number | 1);
}

SPILE_INLINE struct spile_entry **spile_bucket_numbered(const struct spile_array *array,
							uint32_t number)
{
	return &array->buckets[spile_highest_bit(number)][number];
}

SPILE_INLINE struct spile_entry **spile_bucket_for(const struct spile_array *array, uint64_t hash)
{
	const uint64_t extent = __atomic_load_n(&array->extent, __ATOMIC_ACQUIRE);
	const uint32_t mask = (uint32_t)(extent >> 32), number = (uint32_t)hash & mask;

	return spile_bucket_numbered(array,
				     number < (uint32_t)extent ? number : number & mask >> 1);
}

/* `chosen` has a bit for each key that is compared. */
SPILE_INLINE bool spile_has_keys(const struct spile_array_shape *shape,
				 const struct spile_entry *entry, const union spile_key *keys,
				 uint32_t chosen)
{
#pragma GCC unroll 9
	for (uint32_t i = 0; i < shape->key_count; i++) {
		const uint32_t offset = shape->keys[i].offset;

		if (chosen >> i & 1 &&
		    (shape->keys[i].is_string ?
			     !spile_string_equal(spile_key_string(entry, offset), keys[i].string) :
			     *(const int64_t *)spile_field_at(entry, offset) != keys[i].number))
			return false;
	}
	return true;
}

SPILE_INLINE struct spile_entry *spile_find_in(const struct spile_array_shape *shape,
					       struct spile_entry *const *bucket,
					       const union spile_key *keys, uint64_t hash)
{
	struct spile_entry *entry = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);

	while (entry && !(entry->hash == hash && spile_has_keys(shape, entry, keys, ~0U)))
		entry = __atomic_load_n(&entry->chain, __ATOMIC_ACQUIRE);
	return entry;
}

/* Returns NULL if the array has no such keys. */
SPILE_INLINE struct spile_entry *spile_find(const struct spile_array_shape *shape,
					    const struct spile_array *array,
					    const union spile_key *keys)
{
	const uint64_t hash = spile_hash_keys(shape, array, keys);

	return spile_find_in(shape, spile_bucket_for(array, hash), keys, hash);
}

SPILE_INLINE void spile_set_key_text(struct spile_key_text *field, const struct spile_string *key)
{
	if (!spile_is_long_key(key))
		field->string = &field->inside.string;
	spile_string_copy(field->string, key);
}

/*
 * Gives a new entry its keys and an empty value. Keys that do not fit inside must have their room
 * from spile_take_key_room().
 */
SPILE_INLINE void spile_fill_entry(const struct spile_array_shape *shape, struct spile_entry *entry,
				   const union spile_key *keys)
{
#pragma GCC unroll 9
	for (uint32_t i = 0; i < shape->key_count; i++) {
		void *field = spile_field_at(entry, shape->keys[i].offset);

		if (shape->keys[i].is_string)
			spile_set_key_text(field, keys[i].string);
		else
			*(int64_t *)field = keys[i].number;
	}
	/* A word of zeros is both the number 0 and an empty string. */
	*(int64_t *)spile_field_at(entry, shape->value.offset) = 0;
}

SPILE_INLINE void spile_append_link(struct spile_link *head, struct spile_link *link)
{
	*link = (struct spile_link){ head, head->previous };
	head->previous->next = link;
	head->previous = link;
}

SPILE_INLINE void spile_unlink(const struct spile_link *link)
{
	const struct spile_link neighbours = *link;

	neighbours.previous->next = neighbours.next;
	neighbours.next->previous = neighbours.previous;
}

/* Fills a new entry, and gives it its place in a chain and in the order. */
SPILE_INLINE void spile_enter(const struct spile_array_shape *shape, struct spile_array *array,
			      struct spile_entry *entry, struct spile_entry **bucket,
			      const union spile_key *keys, uint64_t hash)
{
	spile_fill_entry(shape, entry, keys);
	entry->hash = hash;
	entry->chain = *bucket;
	__atomic_store_n(bucket, entry, __ATOMIC_RELEASE);
	spile_append_link(&array->order, &entry->order);
}

/*
 * Unlinks an entry that holds no tally and no outside text, and returns it to the pool. `link` is
 * the chain's pointer to the entry.
 */
SPILE_INLINE void spile_give_back(struct spile_array *array, struct spile_entry **link,
				  struct spile_entry *entry)
{
	struct spile_pool_front *pool = array->entries;

	*link = entry->chain;
	spile_unlink(&entry->order);
	entry->chain = pool->returned;
	pool->returned = entry;
	__atomic_store_n(&pool->taken, pool->taken - 1, __ATOMIC_RELAXED);
}

/* The slow paths of the next two functions, which have put the keys in the context. */
struct spile_entry *spile_array_add(struct spile_context *c, struct spile_array *array,
				    uint64_t hash);
/* `found` is what the caller's lookup gave, and may be NULL. */
struct spile_tally *spile_array_add_tally(struct spile_context *c, struct spile_array *array,
					  uint64_t hash, const struct spile_entry *found);

SPILE_INLINE void spile_pass_keys(struct spile_context *c, const struct spile_array_shape *shape,
				  const union spile_key *keys)
{
#pragma GCC unroll 9
	for (uint32_t i = 0; i < shape->key_count; i++)
		c->keys[i] = keys[i];
}

/*
 * Returns the entry for the keys in an array of numbers or strings, adding it if need be. Returns
 * NULL after raising an error or skipping the hit. An entry that was given back is used again
 * inline for short keys, with no split: the array has been as large before.
 */
SPILE_INLINE struct spile_entry *spile_find_or_add(struct spile_context *c,
						   const struct spile_array_shape *shape,
						   struct spile_array *array,
						   const union spile_key *keys)
{
	const uint64_t hash = spile_hash_keys(shape, array, keys);
	struct spile_entry **bucket = spile_bucket_for(array, hash);
	struct spile_entry *entry = spile_find_in(shape, bucket, keys, hash);

	if (entry)
		return entry;
	if (!shape->is_summed && array->entries->returned && spile_keys_fit_inside(shape, keys)) {
		struct spile_pool_front *pool = array->entries;

		entry = pool->returned;
		pool->returned = entry->chain;
		__atomic_store_n(&pool->taken, pool->taken + 1, __ATOMIC_RELAXED);
		spile_enter(shape, array, entry, bucket, keys, hash);
		return entry;
	}
	spile_pass_keys(c, shape, keys);
	return spile_array_add(c, array, hash);
}

/*
 * Returns this CPU's tally for the keys in an array of aggregates, adding it and the entry if need
 * be. Returns NULL after raising an error or skipping the hit.
 */
SPILE_INLINE struct spile_tally *spile_tally_for(struct spile_context *c,
						 const struct spile_array_shape *shape,
						 struct spile_array *array,
						 const union spile_key *keys)
{
	const uint64_t hash = spile_hash_keys(shape, array, keys);
	const struct spile_entry *entry =
		spile_find_in(shape, spile_bucket_for(array, hash), keys, hash);

	if (entry && spile_tallies_of(shape, entry)[c->tally_slot])
		return spile_tallies_of(shape, entry)[c->tally_slot];
	spile_pass_keys(c, shape, keys);
	return spile_array_add_tally(c, array, hash, entry);
}

/* The next entry in the list, or NULL. The first is the one after `&array->order`. */
SPILE_INLINE struct spile_entry *spile_entry_after(const struct spile_array *array,
						   const struct spile_link *link)
{
	return link->next == &array->order ? NULL : (struct spile_entry *)link->next;
}

/* The next entry for a foreach, whose body may have deleted the whole array. */
SPILE_INLINE struct spile_entry *spile_next_turn(const struct spile_array *array,
						 const struct spile_entry *entry)
{
	return array->order.next == &array->order ? NULL : spile_entry_after(array, &entry->order);
}

/* The work of passing one entry, and comparing its chosen keys with these. */
SPILE_INLINE int64_t spile_slice_work(const struct spile_array_shape *shape,
				      const union spile_key *keys, uint32_t chosen)
{
	int64_t work = 16;

#pragma GCC unroll 9
	for (uint32_t i = 0; i < shape->key_count; i++)
		work += chosen >> i & 1 && shape->keys[i].is_string ? 32 + keys[i].string->length :
								      12;
	return work;
}

/* Removes every entry, in a short time that does not depend on how many there are. */
void spile_array_clear(struct spile_context *c, struct spile_array *array);
/* Removes one entry, with its tallies and texts. */
void spile_array_remove(struct spile_array *array, struct spile_entry *entry);

/* Removes the entry with these keys, if there is one. */
SPILE_INLINE void spile_remove(const struct spile_array_shape *shape, struct spile_array *array,
			       const union spile_key *keys)
{
	const uint64_t hash = spile_hash_keys(shape, array, keys);
	struct spile_entry **link = spile_bucket_for(array, hash);

	while (*link && !((*link)->hash == hash && spile_has_keys(shape, *link, keys, ~0U)))
		link = &(*link)->chain;
	if (*link && (shape->aggregate || spile_has_outside_text(shape, *link)))
		spile_array_remove(array, *link);
	else if (*link)
		spile_give_back(array, link, *link);
}

/*
 * The remaining functions charge their work by the entry, and so may pause or raise an error. A
 * slice is the entries that have those of `keys` whose bits are set in `chosen`.
 */
void spile_array_remove_slice(struct spile_context *c, struct spile_array *array,
			      const union spile_key *keys, uint32_t chosen);
bool spile_array_has_slice(struct spile_context *c, struct spile_array *array,
			   const union spile_key *keys, uint32_t chosen);

/* Sets each entry's value field to a statistic of its aggregate, so that it can be sorted by it. */
void spile_array_rank(struct spile_context *c, struct spile_array *array,
		      enum spile_statistic statistic);
/* Sorts the list stably. Only the first `wanted` entries are sure to be in order. */
void spile_array_sort(struct spile_context *c, struct spile_array *array, struct spile_field by,
		      bool descending, int64_t wanted);
