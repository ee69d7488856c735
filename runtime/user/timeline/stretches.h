/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a finished timeline backwards: what was a thread doing just before some moment? */
#pragma once

#include "runtime/user/timeline/timeline.h"

enum activity {
	ACTIVITY_RUNNING,
	ACTIVITY_RUNNABLE,
	ACTIVITY_BLOCKED,
	ACTIVITY_UNBORN, /* the thread had yet to be forked by its parent */
	ACTIVITY_UNKNOWN,
};

/* One activity of a thread. It starts before the moment that was asked about. */
struct stretch {
	enum activity activity;
	int64_t start;
	uint32_t owner;
	const struct wait_row *wait; /* for a thread that was runnable or blocked */
};

struct stretch stretch_before(const struct thread *thread, int64_t time);

/* How many of the thread's rows of that table start before that time. */
uint32_t rows_before(const struct thread *thread, enum timeline_table table, int64_t time);

static inline const struct wait_row *thread_wait(const struct thread *thread, uint32_t number)
{
	return &g_array_index(thread->rows[TABLE_WAITS], struct wait_row, number);
}

/* The thread that ended a wait, or NULL if none did or the wait was really for a disk or Spile. */
const struct thread *awaited_thread(const struct timeline *timeline, const struct wait_row *wait);
bool is_ended_by_timer(const struct wait_row *wait);
/* Whether the thread was waiting for work. A wait with no stack is of no known kind. */
bool may_be_idle(const struct wait_row *wait);
