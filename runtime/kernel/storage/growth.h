/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives arrays their memory: all at the start if the size is fixed, and otherwise as they fill. */
#pragma once

#include "runtime/kernel/containers/store.h"

enum {
	FIRST_ENTRIES = 2048,
	MOST_TABLE_BITS = 28,
};

/* Sleeps. If it fails, the pool may have got some. */
int spile_growth_fill(struct pool *pool, u64 count, bool grows);

/* Once the arrays exist, and before they go. The second may come without the first. */
int spile_growth_start(void);
void spile_growth_stop(void);

/* Gets the array more room: at once in a sleepable handler, and soon in any other. */
void spile_growth_request(struct spile_context *c, struct spile_array *array);
/* Raises the error for an array that has no room. */
SPILE_COLD void spile_growth_fail(struct spile_context *c, const struct spile_array *array);
