// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The writing end of the rings, which carry the handlers' output to spile-run. The reading end is
 * rings.c in runtime/user, and runtime/common/record.h has the format. This file is freestanding.
 *
 * Each CPU has a ring, and the sleepable handlers have one more, so a ring has one writer at a time
 * and one reader. `head` and `tail` count bytes from the start of the run. The writer moves the
 * head with a release once a record is complete, and the reader moves the tail with a release once
 * it has done with one. Neither takes a lock.
 *
 * A hit's first output opens a record at the head. Generated code appends items to it in place,
 * between `c->out` and `c->out_end`, and comes here only when an item does not fit. The record is
 * published as the hit ends. It never wraps: it runs on into spare memory after the ring, and the
 * next record starts where this one would have ended had it wrapped.
 *
 * Invariants:
 *
 * - A record takes the next number of one global sequence as it is published, before its handler's
 *   locks are released. The reader merges the rings by those numbers, so output has the order in
 *   which the globals changed. A lost record takes no number, so the sequence has no gaps.
 * - An atomic handler never waits. If the ring is too full, the whole record is lost. If the hit
 *   prints more than SPILE_RECORD_LARGEST, the record is cut after the last item that fitted. Both
 *   are counted.
 * - A sleepable handler loses nothing: it publishes what it has, and waits for the reader.
 * - Ordinary records leave room for errors, so a full ring does not hide why a run ended.
 * - User space can write the shared memory, so the writer never reads back the head or a record's
 *   header, and no value of the tail makes it write outside its ring.
 */
#include "runtime/kernel/transport/ring.h"

#include "runtime/kernel/containers/platform.h"

enum {
	LARGEST_ERROR = (sizeof(struct spile_record) + sizeof(struct spile_error_record) +
			 ERROR_MESSAGE_ROOM + SPILE_RECORD_ALIGNMENT - 1) &
			-SPILE_RECORD_ALIGNMENT,
	/* Ordinary records leave this much free. */
	ROOM_FOR_ERRORS = 8 * LARGEST_ERROR,
};

/* Every CPU writes this, so it has a cache line to itself. */
static struct {
	uint64_t next;
} __attribute__((aligned(SMP_CACHE_BYTES))) sequence;

uint64_t spile_ring_next_sequence(void)
{
	return __atomic_load_n(&sequence.next, __ATOMIC_RELAXED);
}

void spile_ring_init(struct ring *ring, void *memory, uint32_t size)
{
	*ring = (struct ring){
		.positions = memory,
		.data = (char *)memory + SPILE_RING_HEADER_SIZE,
		.size = size,
	};
}

static struct spile_record *record_at_head(const struct ring *ring)
{
	return (struct spile_record *)(ring->data + (ring->head & (ring->size - 1)));
}

/* A tail that makes no sense gives more than the size, and so counts as a full ring. */
static uint64_t used_bytes(const struct ring *ring)
{
	return ring->head - __atomic_load_n(&ring->positions->tail, __ATOMIC_ACQUIRE);
}

static uint32_t free_bytes(const struct ring *ring)
{
	const uint64_t used = used_bytes(ring);

	return used < ring->size ? (ring->size - used) & -SPILE_RECORD_ALIGNMENT : 0;
}

static bool is_over_half_full(const struct ring *ring)
{
	return used_bytes(ring) > ring->size / 2;
}

SPILE_INLINE void publish_record(struct ring *ring, enum spile_record_kind kind, uint32_t size)
{
	struct spile_record *record = record_at_head(ring);

	record->size = size;
	record->kind = kind;
	record->sequence = __atomic_fetch_add(&sequence.next, 1, __ATOMIC_SEQ_CST);
	ring->head += spile_record_stride(size);
	__atomic_store_n(&ring->positions->head, ring->head, __ATOMIC_RELEASE);
	spile_transport_wake_reader(is_over_half_full(ring));
}

static void wait_for_room(const struct ring *ring)
{
	while (free_bytes(ring) < SPILE_RECORD_LARGEST + ROOM_FOR_ERRORS)
		if (!spile_transport_yield_to_reader())
			return;
}

SPILE_INLINE void open_record_with_room(struct spile_context *c, uint32_t room)
{
	struct ring *ring = c->ring;
	struct spile_record *record = record_at_head(ring);

	c->out = (char *)(record + 1);
	c->out_end = (char *)record + room;
	c->pending |= SPILE_PENDING_RECORD;
	ring->fate = RECORD_WHOLE;
}

static void open_record(struct spile_context *c)
{
	int32_t room = (int32_t)(free_bytes(c->ring) - ROOM_FOR_ERRORS);

	if (room > SPILE_RECORD_LARGEST)
		room = SPILE_RECORD_LARGEST;
	if (room < (int32_t)sizeof(struct spile_record))
		room = sizeof(struct spile_record);
	open_record_with_room(c, room);
}

void spile_ring_close_record(struct spile_context *c, bool publish)
{
	struct ring *ring = c->ring;
	const uint32_t size = c->out - (char *)record_at_head(ring);

	c->out = NULL;
	c->out_end = NULL;
	c->pending &= ~SPILE_PENDING_RECORD;
	if (!publish)
		return;
	if (!spile_unlikely(ring->fate != RECORD_WHOLE)) {
		publish_record(ring, SPILE_RECORD_ITEMS, size);
	} else if (ring->fate == RECORD_CUT) {
		ring->cut_records++;
		publish_record(ring, SPILE_RECORD_CUT_ITEMS, size);
	} else {
		ring->lost_records++;
	}
}

void spile_ring_suspend_record(struct spile_context *c, struct suspended_record *record)
{
	const char *items = (const char *)(record_at_head(c->ring) + 1);

	record->is_open = c->pending & SPILE_PENDING_RECORD;
	if (!record->is_open)
		return;
	record->fate = c->ring->fate;
	record->size = c->out - items;
	__builtin_memcpy(record->items, items, record->size);
	spile_ring_close_record(c, false);
}

void spile_ring_resume_record(struct spile_context *c, const struct suspended_record *record)
{
	struct ring *ring = c->ring;

	if (!record->is_open)
		return;
	open_record(c);
	ring->fate = c->out_end - c->out < record->size ? RECORD_LOST : record->fate;
	if (ring->fate != RECORD_LOST) {
		__builtin_memcpy(c->out, record->items, record->size);
		c->out += record->size;
	}
	if (ring->fate != RECORD_WHOLE)
		c->out_end = c->out;
}

static __attribute__((__noinline__)) bool make_room_slowly(struct spile_context *c, uint32_t size)
{
	struct ring *ring = c->ring;

	if (c->probe->context == SPILE_IN_SLEEPABLE) {
		if (c->pending & SPILE_PENDING_RECORD)
			spile_ring_close_record(c, true);
		wait_for_room(ring);
	}
	if (!(c->pending & SPILE_PENDING_RECORD))
		open_record(c);
	if (c->out_end - c->out >= size)
		return true;

	if (ring->fate == RECORD_WHOLE) {
		const bool had_all_the_room =
			c->out_end - (char *)record_at_head(ring) == SPILE_RECORD_LARGEST;

		ring->fate = had_all_the_room ? RECORD_CUT : RECORD_LOST;
	}
	/* A later, smaller item must not get in after the gap. */
	c->out_end = c->out;
	return false;
}

/* The usual call is for a hit's first item, and finds the ring at least half empty. */
bool spile_make_room(struct spile_context *c, uint32_t size)
{
	_Static_assert(SPILE_SMALLEST_RING / 2 >= SPILE_RECORD_LARGEST + ROOM_FOR_ERRORS,
		       "half of a ring holds the largest record");
	if (spile_unlikely(c->pending & SPILE_PENDING_RECORD || is_over_half_full(c->ring) ||
			   size > SPILE_RECORD_LARGEST - sizeof(struct spile_record)))
		return make_room_slowly(c, size);
	open_record_with_room(c, SPILE_RECORD_LARGEST);
	return true;
}

void spile_print_bytes(struct spile_context *c, uint32_t format, const void *bytes, uint32_t length)
{
	char *at = spile_item_start(c, format, sizeof(length) + length);

	if (at)
		spile_put_bytes(at, bytes, length);
}

bool spile_ring_write_error(struct spile_context *c)
{
	struct ring *ring = c->ring;
	struct spile_error_record *error = (struct spile_error_record *)(record_at_head(ring) + 1);

	if (c->probe->context == SPILE_IN_SLEEPABLE)
		wait_for_room(ring);
	if (free_bytes(ring) < LARGEST_ERROR)
		return false;
	error->probe = c->probe->number;
	error->site = c->error_site;
	__builtin_memcpy(error + 1, c->error->text, c->error->length);
	publish_record(ring, SPILE_RECORD_ERROR,
		       sizeof(struct spile_record) + sizeof(*error) + c->error->length);
	return free_bytes(ring) >= LARGEST_ERROR;
}
