/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Arrays. Part of script.h, so that a lookup is compiled for its own array's keys.
 *
 * Entries hang in hash chains, and in a list whose order is that of insertion, or of the last sort.
 * The table grows by linear hashing, one bucket for each new entry, so nothing is ever rehashed
 * all at once.
 *
 * Handlers that only use <<< on an array run at the same time. They look up with no lock, and add
 * under the array's own. Chains only ever lead to live entries, so such a lookup can miss a key but
 * never go astray, and adding looks again. All other changes are made by one handler at a time.
 */
#pragma once

#include "runtime/kernel/containers/aggregate.h"

/* Has the layout of the kernel's list_head. */
struct spile_link {
	struct spile_link *next, *previous;
};

/* Followed by the keys and the value, where the array's shape says. */
struct spile_entry {
	struct spile_link order;
	struct spile_entry *chain;
	uint64_t hash;
};

struct spile_field {
	uint32_t offset; /* from the end of the struct spile_entry */
	bool is_string;
};

struct spile_array_shape {
	const char *name;
	uint32_t key_count;
	struct spile_field keys[SPILE_MOST_KEYS];
	struct spile_field value; /* for aggregates: a number to sort by */
	uint32_t size; /* of the fields; an aggregate's list of tallies follows them */
	const struct spile_aggregate_shape *aggregate;
	uint32_t capacity; /* 0 if it grows */
	bool capacity_is_declared;
	bool wraps;
};

/* What a script's own code may use of a pool. The items that were given back are linked as a chain
 * is. */
struct spile_pool_front {
	uint64_t taken;
	struct spile_entry *returned;
};

struct spile_array {
	const struct spile_array_shape *shape;
	uint64_t seed;
	uint64_t extent; /* the buckets in use, and above them a mask that covers those: read as one
			  */
	/* By the highest bit of a bucket's number, and offset so that the whole number indexes it.
	 */
	struct spile_entry **buckets[32];
	struct spile_link order;
	struct array_store *store;
	struct spile_pool_front *entries; /* in the store */
};

SPILE_INLINE void *spile_field_at(const struct spile_entry *entry, uint32_t offset)
{
	return (char *)(entry + 1) + offset;
}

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

SPILE_INLINE struct spile_entry **spile_bucket_numbered(const struct spile_array *array,
							uint32_t number)
{
	return &array->buckets[31 - __builtin_clz(number | 1)][number];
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
		const void *field = spile_field_at(entry, shape->keys[i].offset);

		if (chosen >> i & 1 &&
		    (shape->keys[i].is_string ? !spile_string_equal(field, keys[i].string) :
						*(const int64_t *)field != keys[i].number))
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

SPILE_INLINE struct spile_entry *spile_find(const struct spile_array_shape *shape,
					    const struct spile_array *array,
					    const union spile_key *keys)
{
	const uint64_t hash = spile_hash_keys(shape, array, keys);

	return spile_find_in(shape, spile_bucket_for(array, hash), keys, hash);
}

/* Gives a new entry its keys, an empty value, and its place in a chain and in the order. */
SPILE_INLINE void spile_enter(const struct spile_array_shape *shape, struct spile_array *array,
			      struct spile_entry *entry, struct spile_entry **bucket,
			      const union spile_key *keys, uint64_t hash)
{
#pragma GCC unroll 9
	for (uint32_t i = 0; i < shape->key_count; i++) {
		void *field = spile_field_at(entry, shape->keys[i].offset);

		if (shape->keys[i].is_string)
			spile_string_copy(field, keys[i].string);
		else
			*(int64_t *)field = keys[i].number;
	}
	/* These bytes are an empty string too. */
	*(int64_t *)spile_field_at(entry, shape->value.offset) = 0;
	entry->hash = hash;
	entry->chain = *bucket;
	__atomic_store_n(bucket, entry, __ATOMIC_RELEASE);
	entry->order = (struct spile_link){ &array->order, array->order.previous };
	array->order.previous->next = &entry->order;
	array->order.previous = &entry->order;
}

/* The reverse. `link` leads to it. */
SPILE_INLINE void spile_give_back(struct spile_array *array, struct spile_entry **link,
				  struct spile_entry *entry)
{
	struct spile_pool_front *pool = array->entries;
	const struct spile_link order = entry->order;

	*link = entry->chain;
	order.previous->next = order.next;
	order.next->previous = order.previous;
	entry->chain = pool->returned;
	pool->returned = entry;
	__atomic_store_n(&pool->taken, pool->taken - 1, __ATOMIC_RELAXED);
}

/* Takes the keys from the context, and also gives an aggregate a tally for this CPU. Returns NULL
 * after raising an error. */
struct spile_entry *spile_array_add(struct spile_context *c, struct spile_array *array,
				    uint64_t hash);

/* An entry that was given back can be used at once: the array has been as large before. */
SPILE_INLINE struct spile_entry *spile_find_or_add(struct spile_context *c,
						   const struct spile_array_shape *shape,
						   struct spile_array *array,
						   const union spile_key *keys)
{
	const uint64_t hash = spile_hash_keys(shape, array, keys);
	struct spile_entry **bucket = spile_bucket_for(array, hash);
	struct spile_entry *entry = spile_find_in(shape, bucket, keys, hash);

	if (entry && (!shape->aggregate || spile_tallies_of(shape, entry)[c->cpu]))
		return entry;
	if (!shape->aggregate && array->entries->returned) {
		struct spile_pool_front *pool = array->entries;

		entry = pool->returned;
		pool->returned = entry->chain;
		__atomic_store_n(&pool->taken, pool->taken + 1, __ATOMIC_RELAXED);
		spile_enter(shape, array, entry, bucket, keys, hash);
		return entry;
	}
#pragma GCC unroll 9
	for (uint32_t i = 0; i < shape->key_count; i++)
		c->keys[i] = keys[i];
	return spile_array_add(c, array, hash);
}

/* Give it `&array->order` for the first. */
SPILE_INLINE struct spile_entry *spile_entry_after(const struct spile_array *array,
						   const struct spile_link *link)
{
	return link->next == &array->order ? NULL : (struct spile_entry *)link->next;
}

/* The same for a foreach, whose body may have deleted the whole array. */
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

/* It takes the same short time whatever the array's size. */
void spile_array_clear(struct spile_context *c, struct spile_array *array);
void spile_array_remove(struct spile_array *array, struct spile_entry *entry);

SPILE_INLINE void spile_remove(const struct spile_array_shape *shape, struct spile_array *array,
			       const union spile_key *keys)
{
	const uint64_t hash = spile_hash_keys(shape, array, keys);
	struct spile_entry **link = spile_bucket_for(array, hash);

	while (*link && !((*link)->hash == hash && spile_has_keys(shape, *link, keys, ~0U)))
		link = &(*link)->chain;
	if (*link && shape->aggregate)
		spile_array_remove(array, *link);
	else if (*link)
		spile_give_back(array, link, *link);
}

/* These and the next two charge their work by the entry, and so may pause or raise an error. */
void spile_array_remove_slice(struct spile_context *c, struct spile_array *array,
			      const union spile_key *keys, uint32_t chosen);
bool spile_array_has_slice(struct spile_context *c, const struct spile_array *array,
			   const union spile_key *keys, uint32_t chosen);

/* Sets the number by which each aggregate is sorted. */
void spile_array_rank(struct spile_context *c, struct spile_array *array,
		      enum spile_statistic statistic);
/* Stable. Only the first `wanted` are sure to be in order. */
void spile_array_sort(struct spile_context *c, struct spile_array *array, struct spile_field by,
		      bool descending, int64_t wanted);
