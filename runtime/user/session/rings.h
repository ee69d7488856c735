/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The reading end of the rings: maps each as it appears, and yields their records in sequence. */
#pragma once

#include "runtime/common/control.h"

#include <stddef.h>

enum {
	RING_HINTS = 1024
};

/* What the reader knows of one ring. */
struct ring_view {
	struct spile_ring_positions *positions; /* the start of the ring's memory */
	uint64_t head; /* as it was last read */
	uint64_t tail; /* which the writer may not have been told yet */
};

struct rings {
	int control; /* the file that they are mapped from */
	const struct spile_status *status;
	size_t shared_size; /* of the mapping that starts with `status`, if it holds the rings too
			     */
	struct ring_view *views; /* of the rings that are mapped */
	uint32_t count, most_count;
	uint32_t size; /* of each ring */
	struct ring_view *current; /* it had the last record, and most often has the next */
	uint64_t next_sequence;
	uint16_t hints[RING_HINTS]; /* by a sequence number's low bits: the ring that may have it */
	bool damaged; /* a record had an impossible size, and no more are read */
	int mapping_error; /* the errno with which a ring could not be mapped */
};

/* Maps what the module has after its PREPARE call. On false `mapping_error` is set. Call
 * rings_unmap() whatever the result. */
bool rings_map(struct rings *rings, int control, const struct spile_prepare *prepared,
	       uint32_t format_version);
void rings_unmap(struct rings *rings);

static inline const struct spile_status *rings_status(const struct rings *rings)
{
	return rings->status;
}

static inline bool rings_have_failed(const struct rings *rings)
{
	return rings->damaged || rings->mapping_error;
}

/* Gives the record with the next sequence number where it lies, or NULL if it has not been written
 * yet. */
const struct spile_record *rings_peek(struct rings *rings);
/* Passes over the record that was just peeked at, whose room may now be used again. */
void rings_consume(struct rings *rings, const struct spile_record *record);
