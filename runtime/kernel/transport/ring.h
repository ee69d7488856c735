/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The writing end of a ring. ring.c has the model, and script.h the calls that print. */
#pragma once

#include "runtime/common/control.h"
#include "runtime/kernel/script.h"

enum {
	ERROR_MESSAGE_ROOM = 4000 /* in bytes, without a NUL */
};

/* What will become of an open record. */
enum record_fate {
	RECORD_WHOLE,
	RECORD_CUT, /* an item passed the largest size of a record */
	RECORD_LOST /* an item found the ring full */
};

struct ring {
	struct spile_ring_positions *positions;
	char *data;
	uint64_t head; /* the shared copy is never read back */
	uint32_t size;
	enum record_fate fate; /* of the open record */
	uint64_t lost_records;
	uint64_t losses_told; /* how many of those a timed event has told of */
	uint64_t cut_records;
};

/* An open record, taken out of its ring so that others can be written meanwhile. */
struct suspended_record {
	bool is_open;
	enum record_fate fate;
	uint32_t size;
	char items[SPILE_RECORD_LARGEST];
};

/* `size` is a power of two, and the memory has spile_ring_span() of it. */
void spile_ring_init(struct ring *ring, void *memory, uint32_t size);
/* The number that the next record will take, in any ring. */
uint64_t spile_ring_next_sequence(void);

/* Moves the hit's open record, if it has one, out of the ring. */
void spile_ring_suspend_record(struct spile_context *c, struct suspended_record *record);
/* Moves the record back. It is lost, and counted, if the ring no longer has room for it. */
void spile_ring_resume_record(struct spile_context *c, const struct suspended_record *record);

/* Publishes or discards the record that spile_make_room() opened. */
void spile_ring_close_record(struct spile_context *c, bool publish);
/* Publishes the context's error. No record may be open. Returns whether another is sure to fit. */
bool spile_ring_write_error(struct spile_context *c);
