/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The reading end of the rings: yields their records merged, in sequence. */
#pragma once

#include "runtime/common/control.h"

struct rings {
	char *memory; /* the control file's mapping */
	uint32_t size; /* of each ring */
	uint32_t count;
	uint32_t current; /* the ring that had the last record, and most often has the next */
	uint64_t next_sequence;
	bool damaged; /* a record had an impossible size, and no more are read */
};

static inline const struct spile_status *rings_status(const struct rings *rings)
{
	return (const struct spile_status *)rings->memory;
}

/* Gives the record with the next sequence number where it lies, or NULL if it has not been written
 * yet. */
const struct spile_record *rings_peek(struct rings *rings);
/* Gives the room of the record that was just peeked at back to the writer. */
void rings_consume(struct rings *rings, const struct spile_record *record);
