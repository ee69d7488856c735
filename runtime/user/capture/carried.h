/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The items that a flight recorder carries forward from the events that it drops, since later
 * events depend on them:
 *
 *   of the run      START, and each profile's unit, grouping and view of its table
 *   of each CPU     the latest LOSS
 *   of each thread  the latest THREAD and EXEC, the latest SWITCH that took it off a CPU or put it
 *                   on one, and each WAKE and FOUND_WAITING since that switch
 *
 * A thread is forgotten when it ends, so the memory follows the number of living threads.
 */
#pragma once

#include "runtime/user/stream/items.h"

struct carried *carried_create(void);
void carried_destroy(struct carried *carried);

/* Notes the items of an event that is being dropped. Returns whether any was not a timed one. */
bool carried_note_event(struct carried *carried, const struct metadata *metadata,
			const struct spile_record *record);

/* Sends each item as an event of its own, in the order in which they came. */
void carried_send(const struct carried *carried, const struct stream_consumer *consumer);
/* The time of the latest timed item that was noted, or 0. */
int64_t carried_latest_time(const struct carried *carried);
/* About how many bytes of memory the items take. */
uint64_t carried_size(const struct carried *carried);
