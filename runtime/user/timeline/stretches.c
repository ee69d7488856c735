// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/timeline/stretches.h"

uint32_t rows_before(const struct thread *thread, enum timeline_table table, int64_t time)
{
	const struct rows *rows = thread->rows[table];
	const size_t size = rows ? rows->row_size : 0;
	uint32_t low = 0, high = rows ? rows->len : 0;

	while (low < high) {
		const uint32_t middle = low + (high - low) / 2;

		if (((const struct row *)(rows->data + middle * size))->start < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct stretch stretch_before(const struct thread *thread, int64_t time)
{
	const uint32_t runs = rows_before(thread, TABLE_RUNS, time),
		       waits = rows_before(thread, TABLE_WAITS, time);
	const struct run_row *run =
		runs ? &g_array_index(thread->rows[TABLE_RUNS], struct run_row, runs - 1) : NULL;
	const struct wait_row *wait = waits ? thread_wait(thread, waits - 1) : NULL;

	if (run && run->end >= time)
		return (struct stretch){ ACTIVITY_RUNNING, run->start, run->owner, NULL };
	if (wait && wait->end >= time && wait->woken < time)
		return (struct stretch){ ACTIVITY_RUNNABLE, wait->woken, wait->owner, wait };
	if (wait && wait->end >= time)
		return (struct stretch){ ACTIVITY_BLOCKED, wait->start, wait->owner, wait };
	if (thread->parent && time <= thread->born)
		return (struct stretch){ ACTIVITY_UNBORN, INT64_MIN, thread->owner, NULL };

	const int64_t known_until = MAX(run ? run->end : -1, wait ? wait->end : -1);

	return (struct stretch){ ACTIVITY_UNKNOWN,
				 MAX(known_until, thread->parent ? thread->born : -1),
				 thread->owner, NULL };
}

const struct thread *awaited_thread(const struct timeline *timeline, const struct wait_row *wait)
{
	return wait->departure == SPILE_LEFT_BLOCKED && wait->waker != NO_OWNER ?
		       timeline_owner(timeline, wait->waker)->thread :
		       NULL;
}

bool is_ended_by_timer(const struct wait_row *wait)
{
	return wait->departure == SPILE_LEFT_BLOCKED && wait->flags & WAIT_WAS_WOKEN &&
	       wait->cause == SPILE_WOKEN_BY_TIMER;
}

bool may_be_idle(const struct wait_row *wait)
{
	return wait->departure == SPILE_LEFT_BLOCKED && !(wait->flags & WAIT_IS_FIRST) &&
	       (!wait->stack || wait->kind >= SPILE_WAIT_CONDITION);
}
