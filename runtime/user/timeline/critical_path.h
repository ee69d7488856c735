/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The chain of threads that some moment waited for. critical_path.c has the model. */
#pragma once

#include "runtime/user/timeline/timeline.h"

/* The tables that the search reads or writes. */
#define CRITICAL_PATH_TABLES                                                         \
	(TABLE_BIT(TABLE_RUNS) | TABLE_BIT(TABLE_WAITS) | TABLE_BIT(TABLE_SAMPLES) | \
	 TABLE_BIT(TABLE_MARKS) | TABLE_BIT(TABLE_PROGRAMS) | TABLE_BIT(TABLE_PATH))

/* What a run must have recorded. */
#define CRITICAL_PATH_NEEDS (SPILE_RECORDS_SWITCHES | SPILE_RECORDS_WAKEUPS)

/* Fills TABLE_PATH of a finished timeline with steps that cover each moment once, from the start of
 * the chosen range to `time`, at which the thread was running. */
void critical_path_find(struct timeline *timeline, const struct thread *thread, int64_t time);
