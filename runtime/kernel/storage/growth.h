/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives the pools of arrays their memory, at the start and as they fill. */
#pragma once

#include "runtime/kernel/containers/store.h"

enum {
	FIRST_ENTRIES = 2048, /* that a growing array has room for at the start */
	ENTRIES_PER_HIT = 768, /* more than one hit can add, at the usual limits */
	MOST_TABLE_BITS = 28, /* a table has at most 2 to this power of buckets */
};

/*
 * Fills a pool up to `count` items, and has it grow later if its `most_needed` is more. `count`
 * must then be at least twice its `most_per_hit`, and no handler may be running yet. It may sleep.
 * On -ENOMEM the pool may have got some of the items.
 */
int spile_growth_fill(struct pool *pool, u64 count);

/* Starts the growers, once the arrays exist. Returns 0 or a negative errno. */
int spile_growth_start(void);
/* Stops the growers, before the arrays are freed. It may be called though they never started. */
void spile_growth_stop(void);

/* containers/platform.h declares the calls that a handler makes. */
