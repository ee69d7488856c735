/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Recognises a likely return address by `code`, the eight bytes before it. Code cannot be decoded
 * backwards, so other bytes can look like a call too.
 */
#pragma once

#include "runtime/common/types.h"

enum {
	CALL_REL32 = 0xe8,
	/* An indirect call is FF /2: that opcode, and then a ModRM byte with 2 in its reg field. */
	CALL_INDIRECT = 0x10ff,
	CALL_INDIRECT_MASK = 0x38ff,
};

static inline bool ends_with_direct_call(uint64_t code)
{
	return (uint8_t)(code >> 24) == CALL_REL32;
}

static inline bool ends_with_call(uint64_t code)
{
	/* An indirect call is from 2 to 7 bytes long. */
	for (uint32_t shift = 8; shift < 56; shift += 8)
		if ((code >> shift & CALL_INDIRECT_MASK) == CALL_INDIRECT)
			return true;
	return ends_with_direct_call(code);
}
