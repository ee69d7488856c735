// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/transport/ring.h"

#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/transport/transport.h"

#include <linux/sched/signal.h>

enum {
	LARGEST_ERROR = ALIGN(sizeof(struct spile_record) + sizeof(struct spile_error_record) +
				      ERROR_MESSAGE_ROOM,
			      SPILE_RECORD_ALIGNMENT),
	/* Ordinary records leave this much free. */
	ROOM_FOR_ERRORS = 8 * LARGEST_ERROR,
};

static struct ring *ring_of(struct spile_context *c)
{
	return &handler_state_of(c)->ring;
}

static struct spile_record *record_at_head(const struct ring *ring)
{
	return (struct spile_record *)(ring->data + (ring->head & (ring->size - 1)));
}

/* The tail is user space's word: whatever it says, writes stay inside the ring. */
static u32 free_bytes(const struct ring *ring)
{
	const u64 used = ring->head - smp_load_acquire(&ring->positions->tail);

	return used < ring->size ? round_down(ring->size - used, SPILE_RECORD_ALIGNMENT) : 0;
}

static void publish_record(struct ring *ring, enum spile_record_kind kind, u32 size)
{
	struct spile_record *record = record_at_head(ring);

	record->size = size;
	record->kind = kind;
	record->sequence = spile_transport_take_sequence();
	ring->head += spile_record_stride(size);
	smp_store_release(&ring->positions->head, ring->head);
	spile_transport_wake_reader(free_bytes(ring) < ring->size / 2);
}

static void wait_for_room(const struct ring *ring)
{
	while (free_bytes(ring) < SPILE_RECORD_LARGEST + ROOM_FOR_ERRORS &&
	       !fatal_signal_pending(current)) {
		spile_transport_wake_reader(true);
		schedule_timeout_killable(1);
	}
}

static void open_record(struct spile_context *c)
{
	struct ring *ring = ring_of(c);
	struct spile_record *record = record_at_head(ring);
	const u32 room = clamp_t(s32, free_bytes(ring) - ROOM_FOR_ERRORS, sizeof(*record),
				 SPILE_RECORD_LARGEST);

	c->out = (char *)(record + 1);
	c->out_end = (char *)record + room;
	c->pending |= SPILE_PENDING_RECORD;
	ring->fate = RECORD_WHOLE;
}

void spile_ring_close_record(struct spile_context *c, bool publish)
{
	struct ring *ring = ring_of(c);
	const u32 size = c->out - (char *)record_at_head(ring);

	c->out = NULL;
	c->out_end = NULL;
	c->pending &= ~SPILE_PENDING_RECORD;
	if (!publish)
		return;
	if (ring->fate == RECORD_LOST) {
		ring->lost_records++;
	} else if (ring->fate == RECORD_CUT) {
		ring->cut_records++;
		publish_record(ring, SPILE_RECORD_CUT_ITEMS, size);
	} else {
		publish_record(ring, SPILE_RECORD_ITEMS, size);
	}
}

void spile_ring_suspend_record(struct spile_context *c, struct suspended_record *record)
{
	const char *items = (const char *)(record_at_head(ring_of(c)) + 1);

	record->is_open = c->pending & SPILE_PENDING_RECORD;
	if (!record->is_open)
		return;
	record->fate = ring_of(c)->fate;
	record->size = c->out - items;
	memcpy(record->items, items, record->size);
	spile_ring_close_record(c, false);
}

void spile_ring_resume_record(struct spile_context *c, const struct suspended_record *record)
{
	struct ring *ring = ring_of(c);

	if (!record->is_open)
		return;
	open_record(c);
	ring->fate = c->out_end - c->out < record->size ? RECORD_LOST : record->fate;
	if (ring->fate != RECORD_LOST) {
		memcpy(c->out, record->items, record->size);
		c->out += record->size;
	}
	if (ring->fate != RECORD_WHOLE)
		c->out_end = c->out;
}

bool spile_make_room(struct spile_context *c, uint32_t size)
{
	struct ring *ring = ring_of(c);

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

void spile_print_bytes(struct spile_context *c, uint32_t format, const void *bytes, uint32_t length)
{
	char *at = spile_item_start(c, format, sizeof(length) + length);

	if (at)
		spile_put_bytes(at, bytes, length);
}

bool spile_ring_write_error(struct spile_context *c)
{
	struct ring *ring = ring_of(c);
	struct spile_error_record *error = (struct spile_error_record *)(record_at_head(ring) + 1);

	if (c->probe->context == SPILE_IN_SLEEPABLE)
		wait_for_room(ring);
	if (free_bytes(ring) < LARGEST_ERROR)
		return false;
	error->probe = c->probe->number;
	error->site = c->error_site;
	memcpy(error + 1, c->error->text, c->error->length);
	publish_record(ring, SPILE_RECORD_ERROR,
		       sizeof(struct spile_record) + sizeof(*error) + c->error->length);
	return free_bytes(ring) >= LARGEST_ERROR;
}
