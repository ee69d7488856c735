/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Counts the hits that wait, for -t. Only a hit that has already failed to take a lock or a latch
 * comes here, and it writes only its own CPU's log. A hit counts once at each place at which it
 * waits, however often it tries. runtime/common/counters.h numbers the places.
 */
#pragma once

#include "runtime/common/counters.h"
#include "runtime/kernel/script.h"

struct array_store;

/* The bytes of one CPU's log. They start as zeros, and `c->wait_log` points to them. */
uint64_t spile_wait_log_size(void);

/* These two need a log, and are called at each spin. `slot` is the hit's slot for the lock. */
void spile_count_lock_wait(struct spile_context *c, const struct spile_lock *lock, uint32_t slot);
void spile_count_latch_wait(struct spile_context *c, const struct array_store *store);
/* Counts the hit as skipped at the place of its latest wait, if there is a log. */
void spile_count_failed_wait(struct spile_context *c);
/* Called after each hit, so that the next one counts anew. It too needs no log. */
void spile_end_waits(struct spile_context *c);

/* Adds every CPU's counts to `waits`. Returns false if the script has no such place, or no logs. */
bool spile_sum_waits(struct spile_waits *waits);
