/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Room for the string keys that are too long to lie in their entries.
 *
 * The room comes in slabs, which are the items of a pool. A slab can hold one string of the
 * greatest length, and is cut into as many equal slots as suit the first text that it is taken for.
 * It returns to the pool when its last text goes. So a new text takes at most one slab, and there
 * are never more slabs in use than texts, however the keys' lengths change over a run. Both bounds
 * let storage/ plan for texts as it does for entries.
 *
 * The functions are for the pool's consumer, so there is one caller at a time.
 */
#pragma once

#include "runtime/kernel/containers/pool.h"

enum {
	/* These cover slabs of up to 2047 slots, which no MAXSTRINGLEN can exceed. */
	TEXT_CLASSES = 40,
};

struct texts {
	struct pool slabs;
	struct text_slab
		*with_room[TEXT_CLASSES]; /* the slabs that have both texts and free slots */
};

/* Prepares zeroed `texts` for strings of up to `string_room` bytes. It has no slabs yet. */
void spile_texts_init(struct texts *texts, uint32_t string_room);
/* Points `key` at room for a string of `length` bytes, or returns false if there is none. */
bool spile_texts_take(struct texts *texts, struct spile_key_text *key, uint32_t length);
/* Takes back the room that spile_texts_take() gave to `key`. */
void spile_texts_give(struct texts *texts, const struct spile_key_text *key);
/* Takes back all the room, in constant time. */
void spile_texts_reset(struct texts *texts);
