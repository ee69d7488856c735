/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives arrays their memory: all at the start if the size is fixed, and otherwise as they fill. */
#pragma once

#include "runtime/kernel/containers/store.h"

enum {
	FIRST_ENTRIES = 2048, /* that a growing array has room for at the start */
	MOST_TABLE_BITS = 28, /* a table has at most 2 to this power of buckets */
};

/* Gives a new pool `count` items, and may sleep. On -ENOMEM the pool may have got some of them. */
int spile_growth_fill(struct pool *pool, u64 count, bool grows);

/* Starts the growers, once the arrays exist. Returns 0 or a negative errno. */
int spile_growth_start(void);
/* Stops the growers, before the arrays are freed. It may be called though they never started. */
void spile_growth_stop(void);

/* containers/platform.h declares the calls that a handler makes. */
