/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * IEEE 754 doubles, as their bits, in integer arithmetic: a handler cannot touch the processor's
 * floating-point state. Results are rounded to nearest, and ties to even.
 */
#pragma once

#include "runtime/common/writer.h"

enum spile_rounding {
	SPILE_ROUND_TO_EVEN,
	SPILE_ROUND_TO_ZERO,
	SPILE_ROUND_DOWN,
	SPILE_ROUND_UP,
	SPILE_ROUND_AWAY, /* to nearest, and ties away from zero */
};

#define SPILE_FLOAT_SIGN (1ULL << 63)
#define SPILE_FLOAT_INFINITY (0x7ffULL << 52)
#define SPILE_FLOAT_NAN (0xfffULL << 51)

/* A finite number, unpacked: the significand `digits` times two to the `exponent`. The significand
 * is normalised, so its top bit is set unless the number is 0. */
struct spile_float {
	uint64_t digits;
	int32_t exponent;
	bool is_negative;
};

static inline bool spile_float_is_nan(uint64_t bits)
{
	return (bits & ~SPILE_FLOAT_SIGN) > SPILE_FLOAT_INFINITY;
}

static inline bool spile_float_is_finite(uint64_t bits)
{
	return (bits & ~SPILE_FLOAT_SIGN) < SPILE_FLOAT_INFINITY;
}

/* The result means nothing for an infinity or a NaN, but for its sign. */
struct spile_float spile_float_unpack(uint64_t bits);
/* Rounds to a double, which may be subnormal or infinite. */
uint64_t spile_float_pack(struct spile_float number);
/* These three keep 64 bits. The last is a sticky bit, set if any that were lost were. */
struct spile_float spile_float_product(struct spile_float a, struct spile_float b);
/* `b` is not 0. */
struct spile_float spile_float_quotient(struct spile_float a, struct spile_float b);
/* Normalises `digits` times two to the `exponent`. */
struct spile_float spile_float_normalize(unsigned __int128 digits, int32_t exponent,
					 bool is_negative);

uint64_t spile_float_add(uint64_t a, uint64_t b);
uint64_t spile_float_multiply(uint64_t a, uint64_t b);
uint64_t spile_float_divide(uint64_t a, uint64_t b);
/* IEEE 754's remainder: a less the nearest multiple of b. */
uint64_t spile_float_remainder(uint64_t a, uint64_t b);
/* The square root. */
uint64_t spile_float_root(uint64_t a);

uint64_t spile_float_from_integer(int64_t value);
/* Widens the bits of a float. */
uint64_t spile_float_from_single(uint32_t bits);
/* Rounds to the bits of a float. */
uint32_t spile_float_to_single(uint64_t bits);
/* A NaN, or a number that does not fit, gives INT64_MIN on every processor. */
int64_t spile_float_to_integer(uint64_t bits, enum spile_rounding rounding);

/* Returns whether all the text is a decimal number. Of the digits past the 19th significant one,
 * it only matters whether any is not 0. */
bool spile_float_parse(const char *text, uint64_t *bits);
/* Writes the number as %f does, with at most 60 decimals. */
void spile_float_write(struct spile_writer *writer, uint64_t bits, uint32_t decimals);
