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

/* A finite number is `digits` times two to the `exponent`. Unless it is 0, its top bit is set. */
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

struct spile_float spile_float_unpack(uint64_t bits);
uint64_t spile_float_pack(struct spile_float number);
/* These keep 64 bits, of which the last stands for all that were lost. Neither operand is 0. */
struct spile_float spile_float_product(struct spile_float a, struct spile_float b);
struct spile_float spile_float_quotient(struct spile_float a, struct spile_float b);
struct spile_float spile_float_exactly(unsigned __int128 digits, int32_t exponent,
				       bool is_negative);

uint64_t spile_float_add(uint64_t a, uint64_t b);
uint64_t spile_float_multiply(uint64_t a, uint64_t b);
uint64_t spile_float_divide(uint64_t a, uint64_t b);
uint64_t spile_float_remainder(uint64_t a, uint64_t b);
uint64_t spile_float_root(uint64_t a);

uint64_t spile_float_from_integer(int64_t value);
uint64_t spile_float_from_single(uint32_t bits);
/* What does not fit gives INT64_MIN, as on x86. */
int64_t spile_float_to_integer(uint64_t bits, enum spile_rounding rounding);

/* soft_float_text.c. Digits past the 19th significant one are read only as "some more". */
bool spile_float_parse(const char *text, uint64_t *bits);
void spile_float_write(struct spile_writer *writer, uint64_t bits, uint32_t decimals);
