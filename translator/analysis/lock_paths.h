/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a handler takes its locks, and what it can need of them from there on. */
#pragma once

#include "translator/analysis/lock_plan.h"
#include "translator/elab/program.h"

/* What a hit can do once it has taken its locks at one point. */
struct survey {
	need_list needs;
	stmt_list upgrade_points;
};

/* Sets each function's `uses_locks`. It needs each global's `needs_lock`. */
void find_functions_that_use_locks(struct program *program);

/* Returns the first statement that needs a lock on each path, so that a filter takes none. */
stmt_list find_lock_points(struct arena *arena, const struct handler *handler);

/* Returns every need of the handler, with no regard to paths and with no key foreseen. */
struct survey survey_handler(struct arena *arena, const struct handler *handler);

/*
 * Follows the paths from `start`, which is one of the handler's lock `points`. The result has at
 * most `most_upgrade_points`. The needs for which those are placed depend on each global's sharing.
 */
struct survey survey_from(struct arena *arena, const struct handler *handler, stmt_list points,
			  const struct stmt *start, uint32_t most_upgrade_points);
