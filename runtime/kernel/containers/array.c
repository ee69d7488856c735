// SPDX-License-Identifier: GPL-2.0-or-later
/* The changes to an array that are too rare or too long to be inline. array.h has the model. */
#include "runtime/kernel/containers/spin.h"
#include "runtime/kernel/containers/store.h"
#include "runtime/kernel/containers/waits.h"

enum {
	/* The table of a cleared array starts again with 2 to this power of buckets at most. */
	BITS_AFTER_CLEAR = 6,
	WORK_TO_REMOVE = 60,
	WORK_TO_REMOVE_FROM_A_TREE = 400,
	WORK_FOR_A_TEXT = 60, /* to take or give back the room of one long key */
	WORK_TO_PASS_A_TALLY = 5, /* for a late CPU that is looking for its own */
	MOST_SPINS_FOR_A_LATCH = 20000000,
};

/* `count` is a power of two. Linear hashing writes each later bucket as it comes into use. */
static void start_empty(struct spile_array *array, uint64_t count)
{
	__builtin_memset(array->buckets[0], 0, count * sizeof(**array->buckets));
	array->extent = (count - 1) << 32 | count;
}

void spile_array_init(struct spile_array *array, struct array_store *store, uint64_t seed)
{
	const struct spile_array_shape *shape = array->shape;

	array->store = store;
	array->entries = &store->entries.front;
	array->seed = seed;
	array->order = (struct spile_link){ &array->order, &array->order };
	store->entries.item_size = sizeof(struct spile_entry) + shape->size;
	/* Neighbouring entries of a striped array are written by different CPUs. */
	if (shape->stripe_columns)
		store->entries.item_size =
			round_to_cache_lines(store->entries.item_size + sizeof(struct spile_node));
	if (shape->aggregate) {
		store->entries.item_size += tally_list_size();
		spile_tallies_init(&store->tallies, shape->aggregate, store->spare_tallies);
	}
	spile_texts_init(&store->texts, spile_script.string_room);
	/* A pool asks for more only once its producer has set these. */
	store->entries.low_mark = store->entries.dry_mark = ~0ULL;
	store->tallies.pool.low_mark = store->tallies.pool.dry_mark = ~0ULL;
	store->tallies.nodes.low_mark = store->tallies.nodes.dry_mark = ~0ULL;
	store->texts.slabs.low_mark = store->texts.slabs.dry_mark = ~0ULL;
}

void spile_array_init_table(struct spile_array *array, struct spile_entry **buckets, uint32_t bits)
{
	for (uint32_t bit = 0; bit < bits; bit++)
		array->buckets[bit] = buckets;
	array->store->first_bits = array->store->table_bits = bits;
	start_empty(array, 1ULL << bits);
}

void spile_array_add_buckets(struct spile_array *array, struct spile_entry **buckets)
{
	const uint32_t bit = array->store->table_bits;

	__atomic_store_n(&array->buckets[bit], buckets - (1ULL << bit), __ATOMIC_RELEASE);
	__atomic_store_n(&array->store->table_bits, bit + 1, __ATOMIC_RELAXED);
}

void spile_array_deinit(struct spile_array *array, void (*release)(const void *memory))
{
	struct array_store *store = array->store;

	if (array->stripes)
		release(array->stripes);
	if (array->buckets[0])
		release(array->buckets[0]);
	for (uint32_t bit = store->first_bits; bit < store->table_bits; bit++)
		release(array->buckets[bit] + (1ULL << bit));
	spile_pool_deinit(&store->entries, release);
	spile_pool_deinit(&store->tallies.pool, release);
	spile_pool_deinit(&store->tallies.nodes, release);
	spile_pool_deinit(&store->texts.slabs, release);
}

static bool needs_room(const struct spile_array *array, const union spile_key *keys, uint32_t key)
{
	return array->shape->keys[key].is_string && spile_is_long_key(keys[key].string);
}

static struct spile_key_text *key_text(const struct spile_array *array,
				       const struct spile_entry *entry, uint32_t key)
{
	return spile_field_at(entry, array->shape->keys[key].offset);
}

bool spile_take_key_room(struct spile_array *array, struct spile_entry *entry,
			 const union spile_key *keys)
{
	struct texts *texts = &array->store->texts;

	for (uint32_t i = 0; i < array->shape->key_count; i++) {
		if (!needs_room(array, keys, i) ||
		    spile_texts_take(texts, key_text(array, entry, i), keys[i].string->length))
			continue;
		while (i--)
			if (needs_room(array, keys, i))
				spile_texts_give(texts, key_text(array, entry, i));
		return false;
	}
	return true;
}

void spile_give_key_room(struct spile_array *array, const struct spile_entry *entry)
{
	for (uint32_t i = 0; i < array->shape->key_count; i++)
		if (array->shape->keys[i].is_string &&
		    spile_is_long_key(key_text(array, entry, i)->string))
			spile_texts_give(&array->store->texts, key_text(array, entry, i));
}

/*
 * Takes one more bucket into use, if its memory has come, and moves part of one chain to it. The
 * entries keep their order, so that a lookup which is on the chain meanwhile still reaches an end.
 * Each link is written with a release, since that lookup may first see an entry through it.
 */
static void split_bucket(struct spile_array *array)
{
	const uint32_t number = (uint32_t)array->extent;
	const uint32_t mask = array->extent >> 32 | number | (number - 1);
	struct spile_entry **kept, **moved;

	if (!__atomic_load_n(&array->buckets[spile_highest_bit(number)], __ATOMIC_ACQUIRE))
		return;
	kept = spile_bucket_numbered(array, number & mask >> 1);
	moved = spile_bucket_numbered(array, number);
	for (struct spile_entry *entry = *kept; entry; entry = entry->chain) {
		struct spile_entry ***tail = (entry->hash & mask) == number ? &moved : &kept;

		__atomic_store_n(*tail, entry, __ATOMIC_RELEASE);
		*tail = &entry->chain;
	}
	__atomic_store_n(kept, NULL, __ATOMIC_RELAXED);
	__atomic_store_n(moved, NULL, __ATOMIC_RELAXED);
	__atomic_store_n(&array->extent, (uint64_t)mask << 32 | (number + 1), __ATOMIC_RELEASE);
}

static struct spile_entry *insert(struct spile_array *array, const union spile_key *keys,
				  uint64_t hash)
{
	struct spile_entry *entry = pool_take(&array->store->entries);

	if (!entry)
		return NULL;
	if (!spile_take_key_room(array, entry, keys)) {
		pool_give(&array->store->entries, entry);
		return NULL;
	}
	if (array->shape->aggregate)
		__builtin_memset(spile_tallies_of(array->shape, entry), 0, tally_list_size());
	spile_enter(array->shape, array, entry, spile_bucket_for(array, hash), keys, hash);
	/* Splitting twice lets the table catch up after it has had to wait for buckets. */
	for (uint32_t i = 0; i < 2 && array->entries->taken > (uint32_t)array->extent; i++)
		split_bucket(array);
	return entry;
}

/* The tally is taken first, so that a failure leaves no entry without values. */
static struct spile_tally *add_tally(struct spile_context *c, struct spile_array *array,
				     const union spile_key *keys, uint64_t hash)
{
	const struct spile_array_shape *shape = array->shape;
	struct spile_entry *entry = spile_find_in(shape, spile_bucket_for(array, hash), keys, hash);
	struct spile_tally *tally =
		entry ? spile_tally_in(spile_tallies_of(shape, entry), c->cpu) : NULL;

	if (tally)
		return tally;
	tally = spile_tally_take(&array->store->tallies, c->cpu);
	if (!tally)
		return NULL;
	entry = entry ?: insert(array, keys, hash);
	if (!entry) {
		spile_tally_give(&array->store->tallies, tally, c->cpu);
		return NULL;
	}
	spile_tally_attach(spile_tallies_of(shape, entry), tally, c->cpu);
	return tally;
}

/* A latch's holder has interrupts off and little to do, so only a CPU that has stalled keeps it for
 * long. The waiter may have done half its work, and so waits much longer than for a lock. */
static bool spin_for_latch(struct spile_context *c, const struct array_store *store,
			   uint64_t *spins)
{
	if (spile_unlikely(c->wait_log))
		spile_count_latch_wait(c, store);
	return spin_within(spins, spile_script.lock_spins + MOST_SPINS_FOR_A_LATCH);
}

/* Returns false. */
static bool skip_rest_of_hit(struct spile_context *c)
{
	spile_count_failed_wait(c);
	c->pending |= SPILE_PENDING_SKIPPED | SPILE_PENDING_UNCATCHABLE;
	return false;
}

bool spile_wait_for_latch(struct spile_context *c, const struct array_store *store, uint64_t *spins)
{
	return spin_for_latch(c, store, spins) || skip_rest_of_hit(c);
}

bool spile_try_latch_store(struct spile_context *c, struct array_store *store)
{
	uint64_t spins = 0;

	while (__atomic_load_n(&store->is_latched, __ATOMIC_RELAXED) ||
	       __atomic_exchange_n(&store->is_latched, true, __ATOMIC_ACQUIRE))
		if (!spin_for_latch(c, store, &spins))
			return false;
	return true;
}

bool spile_latch_store(struct spile_context *c, struct array_store *store)
{
	return spile_try_latch_store(c, store) || skip_rest_of_hit(c);
}

/* Makes room for the keys in the context, as far as that can be done before the latch is taken. */
static void prepare_to_add(struct spile_context *c, struct spile_array *array, uint64_t hash)
{
	const struct spile_array_shape *shape = array->shape;

	if (shape->wraps && array->entries->taken == shape->capacity &&
	    !spile_find_in(shape, spile_bucket_for(array, hash), c->keys, hash))
		spile_array_remove(array, spile_entry_after(array, &array->order));
	if (spile_unlikely(store_is_low(array->store)))
		spile_growth_request(c, array);
	if (!spile_keys_fit_inside(shape, c->keys))
		spile_charge(c, WORK_FOR_A_TEXT * shape->key_count);
}

struct spile_entry *spile_array_add(struct spile_context *c, struct spile_array *array,
				    uint64_t hash)
{
	struct spile_entry *entry;

	prepare_to_add(c, array, hash);
	if (!array->shape->is_summed) {
		entry = insert(array, c->keys, hash);
	} else if (spile_latch_store(c, array->store)) {
		entry = spile_find_in(array->shape, spile_bucket_for(array, hash), c->keys, hash) ?:
				insert(array, c->keys, hash);
		unlatch_store(array->store);
	} else {
		return NULL;
	}
	if (!entry)
		spile_growth_fail(c, array);
	return entry;
}

struct spile_tally *spile_array_add_tally(struct spile_context *c, struct spile_array *array,
					  uint64_t hash, const struct spile_entry *found)
{
	struct array_store *store = array->store;
	struct spile_tally *tally =
		found ? spile_tally_in(spile_tallies_of(array->shape, found), c->cpu) : NULL;

	if (tally) {
		spile_charge(c, WORK_TO_PASS_A_TALLY * spile_cpu_count());
		return tally;
	}
	prepare_to_add(c, array, hash);
	if (!spile_latch_store(c, store))
		return NULL;
	spile_charge(c, work_for_tallies() + store->tallies.pool.item_size);
	tally = add_tally(c, array, c->keys, hash);
	unlatch_store(store);
	if (!tally)
		spile_growth_fail(c, array);
	return tally;
}

void spile_array_remove(struct spile_array *array, struct spile_entry *entry)
{
	const struct spile_array_shape *shape = array->shape;
	struct spile_entry **link;

	if (array->stripes) {
		spile_remove_from_stripe(array, entry);
		return;
	}
	for (link = spile_bucket_for(array, entry->hash); *link != entry;)
		link = &(*link)->chain;
	if (shape->aggregate)
		spile_tallies_give(&array->store->tallies, spile_tallies_of(shape, entry));
	spile_give_key_room(array, entry);
	spile_give_back(array, link, entry);
}

static uint32_t work_to_remove(const struct spile_array *array)
{
	const struct spile_array_shape *shape = array->shape;

	return (array->stripes ? WORK_TO_REMOVE_FROM_A_TREE : WORK_TO_REMOVE) +
	       (shape->aggregate ? work_for_tallies() : 0) +
	       (pool_taken(&array->store->texts.slabs) ? WORK_FOR_A_TEXT * shape->key_count : 0);
}

void spile_array_clear(struct spile_context *c, struct spile_array *array)
{
	struct array_store *store = array->store;
	const uint64_t buckets =
		1U << (store->first_bits < BITS_AFTER_CLEAR ? store->first_bits : BITS_AFTER_CLEAR);

	if (!store->entries.front.taken)
		return;
	if (array->stripes) {
		spile_clear_stripes(c, array);
	} else {
		spile_charge(c, buckets * sizeof(**array->buckets));
		start_empty(array, buckets);
	}
	array->order = (struct spile_link){ &array->order, &array->order };
	spile_pool_reset(&store->entries);
	spile_tallies_reset(&store->tallies);
	spile_texts_reset(&store->texts);
}

void spile_array_remove_slice(struct spile_context *c, struct spile_array *array,
			      const union spile_key *keys, uint32_t chosen)
{
	const int64_t work = spile_slice_work(array->shape, keys, chosen);
	struct spile_entry *entry, *next;

	if (!chosen) {
		spile_array_clear(c, array);
		return;
	}
	if (array->stripes)
		spile_gather(c, array);
	next = spile_entry_after(array, &array->order);
	while ((entry = next) && spile_work(c, work)) {
		next = spile_entry_after(array, &entry->order);
		if (spile_has_keys(array->shape, entry, keys, chosen)) {
			spile_array_remove(array, entry);
			spile_charge(c, work_to_remove(array));
		}
	}
}

bool spile_array_has_slice(struct spile_context *c, struct spile_array *array,
			   const union spile_key *keys, uint32_t chosen)
{
	const int64_t work = spile_slice_work(array->shape, keys, chosen);
	const struct spile_entry *entry;

	if (array->stripes)
		spile_gather(c, array);
	for_each_entry(c, entry, array, work)
		if (spile_has_keys(array->shape, entry, keys, chosen))
			return true;
	return false;
}
