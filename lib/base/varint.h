/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes numbers as LEB128, a signed one zigzag-encoded first. Each function returns the place
 * after what it wrote. */
#pragma once

#include <stdint.h>

enum {
	LONGEST_VARINT = 10
};

static inline uint8_t *put_varint(uint8_t *at, uint64_t value)
{
	if (value < 1 << 7) {
		at[0] = (uint8_t)value;
		return at + 1;
	}
	/* Most times and most ids of threads take two or three bytes, which need no loop. */
	at[0] = (uint8_t)(value | 0x80);
	if (value < 1 << 14) {
		at[1] = (uint8_t)(value >> 7);
		return at + 2;
	}
	at[1] = (uint8_t)(value >> 7 | 0x80);
	for (at += 2, value >>= 14; value >= 0x80; value >>= 7)
		*at++ = (uint8_t)(value | 0x80);
	*at = (uint8_t)value;
	return at + 1;
}

static inline uint8_t *put_signed(uint8_t *at, int64_t value)
{
	return put_varint(at, ((uint64_t)value << 1) ^ (uint64_t)(value >> 63));
}
