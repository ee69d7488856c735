// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/containers/waits.h"

#include "runtime/kernel/containers/platform.h"

/* A CPU can have two hits in progress: one that is paused, and one within that pause. */
enum {
	HIT_LEVELS = 2
};

struct place_counts {
	uint64_t hits, skipped;
	uint64_t counted_until[HIT_LEVELS]; /* one above the serial of the last hit that it counted
					     */
};

struct spile_wait_log {
	struct waiter {
		uint64_t serial; /* how many hits have ended at this level */
		const void *awaited; /* the lock or store of this hit's latest wait, or NULL */
		struct place_counts *place; /* of `awaited` */
	} waiters[HIT_LEVELS];
	struct place_counts places[];
};

static uint32_t place_count(void)
{
	return spile_first_wait_place(spile_script.lock_count, spile_script.array_count);
}

uint64_t spile_wait_log_size(void)
{
	return sizeof(struct spile_wait_log) + place_count() * sizeof(struct place_counts);
}

static struct waiter *waiter_of(const struct spile_context *c)
{
	return &c->wait_log->waiters[c->is_within_pause];
}

/* A waiter comes here at each spin, and only its first is worth a search. */
static bool is_new_wait(const struct spile_context *c, const void *awaited)
{
	return waiter_of(c)->awaited != awaited;
}

static void count_wait(struct spile_context *c, const void *awaited, uint32_t number)
{
	struct waiter *const waiter = waiter_of(c);
	struct place_counts *const place = &c->wait_log->places[number];

	place->hits += place->counted_until[c->is_within_pause] <= waiter->serial;
	place->counted_until[c->is_within_pause] = waiter->serial + 1;
	waiter->awaited = awaited;
	waiter->place = place;
}

/* `awaited` is an array's store, or the lock of one of its stripes. */
static void count_array_wait(struct spile_context *c, const void *awaited,
			     enum spile_array_wait kind)
{
	for (uint32_t i = 0; i < spile_script.array_count; i++) {
		const struct spile_array *const array = spile_script.arrays[i];

		if (awaited == array->store ||
		    (array->stripes && (uint64_t)awaited - (uint64_t)array->stripes <
					       SPILE_STRIPES * sizeof(struct spile_stripe)))
			count_wait(c, awaited,
				   spile_first_wait_place(spile_script.lock_count, i) + kind);
	}
}

void spile_count_lock_wait(struct spile_context *c, const struct spile_lock *lock, uint32_t slot)
{
	if (!is_new_wait(c, lock))
		return;
	if (slot < spile_slot_of(0))
		count_array_wait(c, lock, SPILE_WAIT_AT_STRIPES);
	else
		count_wait(c, lock, slot - spile_slot_of(0));
}

void spile_count_latch_wait(struct spile_context *c, const struct array_store *store)
{
	if (is_new_wait(c, store))
		count_array_wait(c, store, SPILE_WAIT_AT_LATCH);
}

void spile_count_failed_wait(struct spile_context *c)
{
	if (c->wait_log && waiter_of(c)->awaited)
		waiter_of(c)->place->skipped++;
}

void spile_end_waits(struct spile_context *c)
{
	if (c->wait_log)
		*waiter_of(c) = (struct waiter){ .serial = waiter_of(c)->serial + 1 };
}

bool spile_sum_waits(struct spile_waits *waits)
{
	if (waits->place >= place_count() || !spile_cpu_context(0)->wait_log)
		return false;
	for (uint32_t cpu = 0; cpu < spile_cpu_count(); cpu++) {
		const struct spile_wait_log *log = spile_cpu_context(cpu)->wait_log;

		waits->hits += log->places[waits->place].hits;
		waits->skipped += log->places[waits->place].skipped;
	}
	return true;
}
