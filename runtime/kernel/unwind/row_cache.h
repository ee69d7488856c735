/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The cache of decoded CFI rows. Its key is a frame's image and offset, and an image never changes,
 * so an entry cannot go stale, whatever a process maps or unmaps.
 *
 * Beside each row is a short rule, which is all that the usual step needs. The short rules have an
 * array of their own, so that a step touches one cache line.
 */
#pragma once

#include "runtime/kernel/unwind/cfi.h"

enum {
	ROW_CACHE_BITS = 10
};

enum short_rule_kind {
	SHORT_RULE_NO_CFI, /* the image has no CFI for that offset, and the row is not set */
	SHORT_RULE_NEEDS_ROW, /* only the whole row can say how to step */
	SHORT_RULE_OUTERMOST, /* the frame has no caller */
	/* The CFA is this register plus `cfa_offset`, and each changed register is on the stack. */
	SHORT_RULE_FROM_FP,
	SHORT_RULE_FROM_SP,
};

struct short_rule {
	uint64_t origin; /* the key, as in struct spile_frame. It is 0 if the entry is empty */
	int32_t cfa_offset;
	int16_t fp_offset; /* of the saved frame pointer from the CFA, or 0 if it is unchanged */
	int8_t return_offset; /* of the return address from the CFA */
	uint8_t kind; /* enum short_rule_kind */
};

/* It is two-way set-associative, starts zeroed, and serves one walk at a time. */
struct row_cache {
	struct short_rule rules[1 << ROW_CACHE_BITS];
	struct cfi_row rows[1 << ROW_CACHE_BITS];
	uint32_t misses;
};

/* The first of an origin's two slots. The second differs from it in the lowest bit. */
UNWIND_INLINE uint64_t row_cache_slot(uint64_t origin)
{
	return origin * 0x9e3779b97f4a7c15ULL >> (64 - ROW_CACHE_BITS);
}

/* Returns whether the origin, which must not be 0, is in the cache, and if so sets `*rule`. */
UNWIND_INLINE bool row_cache_has(const struct row_cache *cache, uint64_t origin,
				 const struct short_rule **rule)
{
	const uint64_t slot = row_cache_slot(origin);

	*rule = &cache->rules[slot];
	if (__builtin_expect((*rule)->origin == origin, 1))
		return true;
	*rule = &cache->rules[slot ^ 1];
	return (*rule)->origin == origin;
}

UNWIND_INLINE const struct cfi_row *row_cache_row(const struct row_cache *cache,
						  const struct short_rule *rule)
{
	return &cache->rows[rule - cache->rules];
}
