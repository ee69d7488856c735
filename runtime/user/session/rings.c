// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A writer reads its ring's tail and writes its head at every record. If the reader did the
 * converse, both cache lines would bounce between the two CPUs at every record. So the reader works
 * from its own copies: it reads a head again only when it lacks the next record, and writes a tail
 * only now and then.
 *
 * Busy CPUs take turns in the sequence. So that the next record is found without a search of all
 * the rings, the reader notes where it has seen a record whose turn has not come.
 */
#include "runtime/user/session/rings.h"

#include <errno.h>
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	BYTES_BETWEEN_TAIL_WRITES = 16384 /* a power of two */
};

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
		rings->views[rings->count].positions = map_part(
			rings, SPILE_PART_FIRST_RING + rings->count, spile_ring_span(rings->size));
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
		rings->views[rings->count].positions =
			(void *)(memory + SPILE_RING_HEADER_SIZE + rings->count * span);
}

bool rings_map(struct rings *rings, int control, const struct spile_prepare *prepared,
	       uint32_t format_version)
{
	*rings = (struct rings){
		.control = control,
		.views = g_new0(struct ring_view, prepared->most_rings),
		.most_count = prepared->most_rings,
		.size = prepared->ring_size,
	};
	rings->current = rings->views;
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
		munmap(rings->views[i].positions, spile_ring_span(rings->size));
	if (rings->status)
		munmap((void *)rings->status, rings->shared_size ?: sizeof(*rings->status));
	g_free(rings->views);
	*rings = (struct rings){ .control = -1 };
}

static const struct spile_record *oldest_in(const struct rings *rings, const struct ring_view *view)
{
	return (const void *)((const char *)view->positions + SPILE_RING_HEADER_SIZE +
			      (view->tail & (rings->size - 1)));
}

/* Makes the ring the current one, and tells whether it is known to have the next record. */
static bool try_ring(struct rings *rings, struct ring_view *view)
{
	rings->current = view;
	if (view->tail == view->head)
		return false;

	const uint64_t sequence = oldest_in(rings, view)->sequence;

	rings->hints[sequence % RING_HINTS] = (uint16_t)(view - rings->views);
	return sequence == rings->next_sequence;
}

/* Looks at every ring, even after a find, so that one pass gives the hints for many records. */
static bool search(struct rings *rings, bool reads_heads)
{
	struct ring_view *found = NULL;

	for (struct ring_view *view = rings->views; view < rings->views + rings->count; view++) {
		if (reads_heads)
			view->head = __atomic_load_n(&view->positions->head, __ATOMIC_ACQUIRE);
		if (try_ring(rings, view))
			found = view;
	}
	return found && try_ring(rings, found);
}

/* This is out of line, so that a record in the current ring costs no more than its own test. */
static G_GNUC_NO_INLINE bool find_next(struct rings *rings)
{
	try_ring(rings, rings->current);
	return try_ring(rings, &rings->views[rings->hints[rings->next_sequence % RING_HINTS]]) ||
	       search(rings, false) || search(rings, true) ||
	       (map_new_rings(rings) && search(rings, true));
}

const struct spile_record *rings_peek(struct rings *rings)
{
	const struct ring_view *view = rings->current;

	if ((view->tail == view->head ||
	     oldest_in(rings, view)->sequence != rings->next_sequence) &&
	    !find_next(rings))
		return NULL;

	const struct spile_record *record = oldest_in(rings, rings->current);

	if (record->size >= sizeof(*record) && record->size <= SPILE_RECORD_LARGEST)
		return record;
	rings->damaged = true;
	return NULL;
}

void rings_consume(struct rings *rings, const struct spile_record *record)
{
	struct ring_view *view = rings->current;
	const uint64_t tail = view->tail + spile_record_stride(record->size);

	if (tail == view->head || (tail ^ view->tail) >= BYTES_BETWEEN_TAIL_WRITES)
		__atomic_store_n(&view->positions->tail, tail, __ATOMIC_RELEASE);
	view->tail = tail;
	rings->next_sequence++;
}
