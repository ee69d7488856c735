/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records that have been taken out of the rings while the output waited for a frame's name. */
#pragma once

#include "runtime/user/session/rings.h"

#include <glib.h>

/* Start from zeros. */
struct backlog {
	GQueue records;
	size_t size, size_after_wait;
};

/* Empties the rings into it, unless it is full. Then they fill in turn, and count what they lose.
 */
void backlog_fill(struct backlog *backlog, struct rings *rings);
/* The oldest record in it or else in the rings, or NULL. To be freed. */
struct spile_record *backlog_take(struct backlog *backlog, struct rings *rings);
