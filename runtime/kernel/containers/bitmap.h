/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets of small numbers, for the freestanding code that cannot use the kernel's bitmaps. */
#pragma once

#include "runtime/common/types.h"

static inline void bitmap_add(uint64_t *words, uint32_t number)
{
	words[number / 64] |= 1ULL << number % 64;
}

/*
 * Removes the set's lowest member, and puts it in `number`. Returns false if the set is empty. No
 * member may be below `*number` or reach `limit`, which is a multiple of 64.
 */
static inline bool bitmap_take_next(uint64_t *words, uint32_t limit, uint32_t *number)
{
	for (uint32_t word = *number / 64; word < limit / 64; word++) {
		if (words[word]) {
			*number = word * 64 + __builtin_ctzll(words[word]);
			words[word] &= words[word] - 1;
			return true;
		}
	}
	return false;
}
