// SPDX-License-Identifier: GPL-2.0-or-later
/* Adding and removing entries. */
#include "runtime/kernel/containers/store.h"
#include "runtime/kernel/storage/growth.h"
#include "runtime/kernel/containers/locks.h"

enum {
	/* The table of a cleared array starts again with so many buckets, unless it had fewer. */
	FIRST_BUCKETS = 64,
	WORK_TO_REMOVE = 60,
	MOST_SPINS_TO_ADD = 1000000,
};

/* Moves part of one chain to a new bucket, in order, so that every link still leads forwards. */
static void split_bucket(struct spile_array *array)
{
	const u32 number = (u32)array->extent;
	const u32 mask = array->extent >> 32 | number | (number - 1);
	struct spile_entry **kept, **moved;

	if (!smp_load_acquire(&array->buckets[__fls(number)]))
		return;
	kept = spile_bucket_numbered(array, number & mask >> 1);
	moved = spile_bucket_numbered(array, number);
	for (struct spile_entry *entry = *kept; entry; entry = entry->chain) {
		struct spile_entry ***tail = (entry->hash & mask) == number ? &moved : &kept;

		WRITE_ONCE(**tail, entry);
		*tail = &entry->chain;
	}
	WRITE_ONCE(*kept, NULL);
	WRITE_ONCE(*moved, NULL);
	smp_store_release(&array->extent, (u64)mask << 32 | (number + 1));
}

static struct spile_entry *insert(struct spile_array *array, const union spile_key *keys, u64 hash)
{
	struct spile_entry *entry = pool_take(&array->store->entries);

	if (!entry)
		return NULL;
	if (array->shape->aggregate)
		memset(spile_tallies_of(array->shape, entry), 0,
		       nr_cpu_ids * sizeof(struct spile_tally *));
	spile_enter(array->shape, array, entry, spile_bucket_for(array, hash), keys, hash);
	/* Twice, to catch up after a wait for more buckets. */
	for (u32 i = 0; i < 2 && array->entries->taken > (u32)array->extent; i++)
		split_bucket(array);
	return entry;
}

/* The tally is taken first, so that a failure leaves no entry without values. */
static struct spile_entry *add_tally(struct spile_context *c, struct spile_array *array,
				     const union spile_key *keys, u64 hash)
{
	const struct spile_array_shape *shape = array->shape;
	struct spile_entry *entry = spile_find_in(shape, spile_bucket_for(array, hash), keys, hash);
	struct spile_tally *tally;

	if (entry && spile_tallies_of(shape, entry)[c->cpu])
		return entry;
	tally = pool_take(&array->store->tallies);
	if (tally && !entry)
		entry = insert(array, keys, hash);
	if (!tally || !entry) {
		if (tally)
			pool_give(&array->store->tallies, tally);
		return NULL;
	}
	memset(tally, 0, tally_size(shape->aggregate));
	spile_tallies_of(shape, entry)[c->cpu] = tally;
	return entry;
}

/* Its holder is a handler that has interrupts off and little to do, so only a stalled CPU keeps it
 * for long. The rest of the hit is then skipped. */
static bool lock_for_adding(struct spile_context *c, struct array_store *store)
{
	for (u64 spins = 0; atomic_read(&store->adding) || atomic_xchg(&store->adding, 1);) {
		if (!spin_within(&spins, max_t(u64, MOST_SPINS_TO_ADD, spile_script.lock_spins))) {
			c->pending |= SPILE_PENDING_SKIPPED | SPILE_PENDING_UNCATCHABLE;
			return false;
		}
	}
	return true;
}

struct spile_entry *spile_array_add(struct spile_context *c, struct spile_array *array, u64 hash)
{
	const union spile_key *keys = c->keys;
	const struct spile_array_shape *shape = array->shape;
	struct array_store *store = array->store;
	struct spile_entry *entry;

	if (shape->wraps && array->entries->taken == shape->capacity &&
	    !spile_find_in(shape, spile_bucket_for(array, hash), keys, hash))
		spile_array_remove(array, spile_entry_after(array, &array->order));
	if (unlikely(pool_is_low(&store->entries) || pool_is_low(&store->tallies)))
		spile_growth_request(c, array);
	if (shape->aggregate) {
		if (!lock_for_adding(c, store))
			return NULL;
		spile_charge(c, work_for_tallies() + tally_size(shape->aggregate));
		entry = add_tally(c, array, keys, hash);
		atomic_set_release(&store->adding, 0);
	} else {
		entry = insert(array, keys, hash);
	}
	if (!entry)
		spile_growth_fail(c, array);
	return entry;
}

void spile_array_remove(struct spile_array *array, struct spile_entry *entry)
{
	const struct spile_array_shape *shape = array->shape;
	struct spile_entry **link;

	for (link = spile_bucket_for(array, entry->hash); *link != entry;)
		link = &(*link)->chain;
	for (u32 cpu = 0; shape->aggregate && cpu < nr_cpu_ids; cpu++)
		if (spile_tallies_of(shape, entry)[cpu])
			pool_give(&array->store->tallies, spile_tallies_of(shape, entry)[cpu]);
	spile_give_back(array, link, entry);
}

static u32 work_to_remove(const struct spile_array *array)
{
	return WORK_TO_REMOVE + (array->shape->aggregate ? work_for_tallies() : 0);
}

/* Linear hashing writes each later bucket as it comes into use again, so only the first are
 * cleared. */
void spile_array_clear(struct spile_context *c, struct spile_array *array)
{
	struct array_store *store = array->store;
	const u64 buckets = min_t(u64, FIRST_BUCKETS, BIT(store->first_bits));

	if (!store->entries.front.taken)
		return;
	spile_charge(c, buckets * sizeof(**array->buckets));
	memset(array->buckets[0], 0, buckets * sizeof(**array->buckets));
	array->extent = (buckets - 1) << 32 | buckets;
	array->order = (struct spile_link){ &array->order, &array->order };
	spile_pool_reset(&store->entries);
	spile_pool_reset(&store->tallies);
}

void spile_array_remove_slice(struct spile_context *c, struct spile_array *array,
			      const union spile_key *keys, u32 chosen)
{
	const s64 work = spile_slice_work(array->shape, keys, chosen);
	struct spile_entry *entry, *next = spile_entry_after(array, &array->order);

	if (!chosen) {
		spile_array_clear(c, array);
		return;
	}
	while ((entry = next) && spile_work(c, work)) {
		next = spile_entry_after(array, &entry->order);
		if (spile_has_keys(array->shape, entry, keys, chosen)) {
			spile_array_remove(array, entry);
			spile_charge(c, work_to_remove(array));
		}
	}
}

bool spile_array_has_slice(struct spile_context *c, const struct spile_array *array,
			   const union spile_key *keys, u32 chosen)
{
	const s64 work = spile_slice_work(array->shape, keys, chosen);
	const struct spile_entry *entry;

	for_each_entry(c, entry, array, work)
		if (spile_has_keys(array->shape, entry, keys, chosen))
			return true;
	return false;
}
