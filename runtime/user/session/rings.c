// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/session/rings.h"

static struct spile_ring_positions *current_positions(const struct rings *rings)
{
	return (void *)(rings->memory + spile_ring_offset(rings->size, rings->current));
}

static const struct spile_record *oldest_in_current(const struct rings *rings)
{
	const struct spile_ring_positions *positions = current_positions(rings);

	if (__atomic_load_n(&positions->head, __ATOMIC_ACQUIRE) == positions->tail)
		return NULL;
	return (const void *)((const char *)positions + SPILE_RING_HEADER_SIZE +
			      (positions->tail & (rings->size - 1)));
}

const struct spile_record *rings_peek(struct rings *rings)
{
	for (uint32_t tried = 0; tried < rings->count && !rings->damaged; tried++) {
		const struct spile_record *record = oldest_in_current(rings);

		if (record && record->sequence == rings->next_sequence) {
			rings->damaged = record->size < sizeof(*record) ||
					 record->size > SPILE_RECORD_LARGEST;
			return rings->damaged ? NULL : record;
		}
		rings->current = (rings->current + 1) % rings->count;
	}
	return NULL;
}

void rings_consume(struct rings *rings, const struct spile_record *record)
{
	struct spile_ring_positions *positions = current_positions(rings);

	__atomic_store_n(&positions->tail, positions->tail + spile_record_stride(record->size),
			 __ATOMIC_RELEASE);
	rings->next_sequence++;
}
