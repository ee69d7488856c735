// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/session/backlog.h"

enum {
	LARGEST_BACKLOG = 128 << 20,
	OVERHEAD_OF_RECORD = 64,
};

static struct spile_record *take_from_rings(struct rings *rings)
{
	const struct spile_record *record = rings_peek(rings);
	struct spile_record *copy = record ? g_memdup2(record, record->size) : NULL;

	if (record)
		rings_consume(rings, record);
	return copy;
}

static void fill_up_to(struct backlog *backlog, struct rings *rings, size_t size)
{
	for (struct spile_record *record;
	     backlog->size < size && (record = take_from_rings(rings));) {
		backlog->size += record->size + OVERHEAD_OF_RECORD;
		g_queue_push_tail(&backlog->records, record);
	}
}

void backlog_fill(struct backlog *backlog, struct rings *rings)
{
	fill_up_to(backlog, rings, LARGEST_BACKLOG);
	backlog->size_after_wait = backlog->size;
}

/* The rings must not fill while the output catches up, but slow output must not make the backlog
 * grow either. */
struct spile_record *backlog_take(struct backlog *backlog, struct rings *rings)
{
	struct spile_record *record = g_queue_pop_head(&backlog->records);

	if (!record)
		return take_from_rings(rings);
	backlog->size -= record->size + OVERHEAD_OF_RECORD;
	if (backlog->size)
		fill_up_to(backlog, rings, backlog->size_after_wait);
	return record;
}
