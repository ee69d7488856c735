// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/session/rings.h"

#include <errno.h>
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

static void *map_part(struct rings *rings, uint32_t part, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, rings->control,
			    (off_t)part * getpagesize());

	if (memory != MAP_FAILED)
		return memory;
	rings->mapping_error = errno;
	return NULL;
}

/* Returns whether there were any, and they could all be mapped. */
static bool map_new_rings(struct rings *rings)
{
	const uint32_t made = __atomic_load_n(&rings->status->ring_count, __ATOMIC_ACQUIRE);
	const uint32_t old_count = rings->count;

	while (rings->count < MIN(made, rings->most_count) && !rings->mapping_error) {
		rings->starts[rings->count] = map_part(rings, SPILE_PART_FIRST_RING + rings->count,
						       spile_ring_span(rings->size));
		rings->count += !rings->mapping_error;
	}
	return rings->count > old_count && !rings->mapping_error;
}

static void map_all_in_one(struct rings *rings)
{
	const size_t span = spile_ring_span(rings->size);
	char *memory;

	rings->shared_size = SPILE_RING_HEADER_SIZE + rings->most_count * span;
	memory = map_part(rings, SPILE_PART_STATUS, rings->shared_size);
	rings->status = (const struct spile_status *)memory;
	for (; memory && rings->count < rings->most_count; rings->count++)
		rings->starts[rings->count] =
			(void *)(memory + SPILE_RING_HEADER_SIZE + rings->count * span);
}

bool rings_map(struct rings *rings, int control, const struct spile_prepare *prepared,
	       uint32_t format_version)
{
	*rings = (struct rings){
		.control = control,
		.starts = g_new0(struct spile_ring_positions *, prepared->most_rings),
		.most_count = prepared->most_rings,
		.size = prepared->ring_size,
	};
	if (format_version < SPILE_FORMAT_WITH_LATE_RINGS) {
		map_all_in_one(rings);
	} else {
		rings->status = map_part(rings, SPILE_PART_STATUS, sizeof(*rings->status));
		if (rings->status)
			map_new_rings(rings);
	}
	return !rings->mapping_error;
}

void rings_unmap(struct rings *rings)
{
	for (uint32_t i = 0; i < rings->count && !rings->shared_size; i++)
		munmap(rings->starts[i], spile_ring_span(rings->size));
	if (rings->status)
		munmap((void *)rings->status, rings->shared_size ?: sizeof(*rings->status));
	g_free(rings->starts);
	*rings = (struct rings){ .control = -1 };
}

static const struct spile_record *oldest_in_current(const struct rings *rings)
{
	const struct spile_ring_positions *positions = rings->starts[rings->current];

	if (__atomic_load_n(&positions->head, __ATOMIC_ACQUIRE) == positions->tail)
		return NULL;
	return (const void *)((const char *)positions + SPILE_RING_HEADER_SIZE +
			      (positions->tail & (rings->size - 1)));
}

/* Kept out of line, so that a record in the current ring costs no more than its own test. */
static G_GNUC_NO_INLINE const struct spile_record *search_all_rings(struct rings *rings)
{
	do {
		for (uint32_t tried = 0; tried < rings->count; tried++) {
			rings->current = rings->current + 1 < rings->count ? rings->current + 1 : 0;

			const struct spile_record *record = oldest_in_current(rings);

			if (record && record->sequence == rings->next_sequence)
				return record;
		}
	} while (map_new_rings(rings));
	return NULL;
}

const struct spile_record *rings_peek(struct rings *rings)
{
	const struct spile_record *record = oldest_in_current(rings);

	if (!record || record->sequence != rings->next_sequence)
		record = search_all_rings(rings);
	if (record && (record->size < sizeof(*record) || record->size > SPILE_RECORD_LARGEST))
		rings->damaged = true;
	return rings->damaged ? NULL : record;
}

void rings_consume(struct rings *rings, const struct spile_record *record)
{
	struct spile_ring_positions *positions = rings->starts[rings->current];

	__atomic_store_n(&positions->tail, positions->tail + spile_record_stride(record->size),
			 __ATOMIC_RELEASE);
	rings->next_sequence++;
}
