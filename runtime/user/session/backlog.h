/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records that have been taken out of the rings while the stream waited for a frame's name. */
#pragma once

#include "runtime/user/session/rings.h"

#include <glib.h>

/* Start from zeros. */
struct backlog {
	GQueue records;
	size_t size; /* the bytes that the records take in memory */
	size_t size_after_wait; /* `size` as the last backlog_fill() left it */
};

/* Empties the rings into the backlog, up to a limit. Beyond that the rings fill in their turn, and
 * the module counts what is lost. */
void backlog_fill(struct backlog *backlog, struct rings *rings);
/* Gives the oldest record of the backlog, or else of the rings, or NULL. The caller frees it. */
struct spile_record *backlog_take(struct backlog *backlog, struct rings *rings);
