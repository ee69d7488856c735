/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads bytes that anyone may have crafted. Past the end, reads give zeros and `failed` is set. */
#pragma once

#include "runtime/common/types.h"

struct cursor {
	const uint8_t *bytes;
	uint32_t at, end;
	bool failed;
};

static inline bool cursor_has_more(const struct cursor *cursor)
{
	return cursor->at < cursor->end && !cursor->failed;
}

static inline uint8_t cursor_byte(struct cursor *cursor)
{
	if (cursor->at < cursor->end)
		return cursor->bytes[cursor->at++];
	cursor->failed = true;
	return 0;
}

/* Reads a little-endian number of `size` bytes, from 1 to 8. */
static inline uint64_t cursor_unsigned(struct cursor *cursor, uint32_t size)
{
	uint64_t value = 0;

	for (uint32_t i = 0; i < size; i++)
		value |= (uint64_t)cursor_byte(cursor) << 8 * i;
	return value;
}

static inline uint64_t cursor_number(struct cursor *cursor, uint32_t size, bool is_signed)
{
	const uint64_t value = cursor_unsigned(cursor, size);
	const uint32_t spare = 64 - 8 * size;

	return is_signed ? (uint64_t)((int64_t)(value << spare) >> spare) : value;
}

static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
	uint64_t value = 0;

	for (uint32_t shift = 0; shift < 64; shift += 7) {
		const uint8_t byte = cursor_byte(cursor);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return is_signed && byte & 0x40 && shift < 57 ?
				       value | ~0ULL << (shift + 7) :
				       value;
	}
	cursor->failed = true;
	return 0;
}

/* Passes over `size` bytes, and returns a cursor on them. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
	cursor->failed |= cursor->at > cursor->end || size > cursor->end - cursor->at;
	if (cursor->failed)
		return (struct cursor){ .failed = true };
	cursor->at += (uint32_t)size;
	return (struct cursor){ cursor->bytes, cursor->at - (uint32_t)size, cursor->at, false };
}
