/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The reading end of the rings: maps each as it appears, and yields their records in sequence. */
#pragma once

#include "runtime/common/control.h"

#include <stddef.h>

struct rings {
	int control; /* the file that they are mapped from */
	const struct spile_status *status;
	size_t shared_size; /* of the mapping that starts with `status`, if it holds the rings too
			     */
	struct spile_ring_positions **starts; /* of the rings that are mapped */
	uint32_t count, most_count;
	uint32_t size; /* of each ring */
	uint32_t current; /* the ring that had the last record, and most often has the next */
	uint64_t next_sequence;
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
/* Gives the room of the record that was just peeked at back to the writer. */
void rings_consume(struct rings *rings, const struct spile_record *record);
