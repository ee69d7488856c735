// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/common/soft_float.h"

enum {
	FRACTION_BITS = 52,
	SPARE_BITS = 63 - FRACTION_BITS,
	BIAS = 1023 + FRACTION_BITS, /* of the exponent, with the significand as an integer */
	LARGEST_FIELD = 0x7ff, /* the exponent's field in an infinity or a NaN */
};

#define HIDDEN_BIT (1ULL << FRACTION_BITS)

static bool is_zero(uint64_t bits)
{
	return !(bits << 1);
}

/* The last bit of the result is sticky: it is set if any bit that was shifted out was. */
static unsigned __int128 shift_down(unsigned __int128 digits, uint32_t count)
{
	if (count >= 128)
		return digits != 0;
	return digits >> count | (count && digits << (128 - count));
}

struct spile_float spile_float_normalize(unsigned __int128 digits, int32_t exponent,
					 bool is_negative)
{
	const uint64_t high = (uint64_t)(digits >> 64), low = (uint64_t)digits;
	const int32_t excess = high ? 64 - __builtin_clzll(high) : -__builtin_clzll(low | 1);

	return (struct spile_float){ high ? (uint64_t)shift_down(digits, (uint32_t)excess) :
					    low << -excess,
				     exponent + excess, is_negative };
}

struct spile_float spile_float_unpack(uint64_t bits)
{
	const int32_t field = (int32_t)(bits >> FRACTION_BITS & LARGEST_FIELD);

	return spile_float_normalize(bits % HIDDEN_BIT + (field ? HIDDEN_BIT : 0),
				     (field ?: 1) - BIAS, bits & SPILE_FLOAT_SIGN);
}

/* `quarters` has two bits more than the result, to round by. Rounding up may carry into the
 * exponent's field, and that gives the right double. */
uint64_t spile_float_pack(struct spile_float number)
{
	const uint64_t sign = number.is_negative ? SPILE_FLOAT_SIGN : 0;
	const int32_t field = number.exponent + SPARE_BITS + BIAS;

	if (!number.digits)
		return sign;
	if (field >= LARGEST_FIELD)
		return sign | SPILE_FLOAT_INFINITY;

	const uint64_t quarters = (uint64_t)shift_down(
		number.digits, SPARE_BITS - 2 + (uint32_t)(field < 1 ? 1 - field : 0));

	return sign | (((uint64_t)(field < 1 ? 0 : field - 1) << FRACTION_BITS) +
		       ((quarters + 1 + (quarters >> 2 & 1)) >> 2));
}

uint64_t spile_float_add(uint64_t a, uint64_t b)
{
	if (a << 1 < b << 1)
		return spile_float_add(b, a);
	if (!spile_float_is_finite(a))
		return (a ^ b) == SPILE_FLOAT_SIGN ? SPILE_FLOAT_NAN : a;
	if (is_zero(b))
		return is_zero(a) ? a & b : a;

	const struct spile_float large = spile_float_unpack(a), small = spile_float_unpack(b);
	const unsigned __int128 base = (unsigned __int128)large.digits << 63,
				step = shift_down((unsigned __int128)small.digits << 63,
						  (uint32_t)(large.exponent - small.exponent)),
				sum = large.is_negative == small.is_negative ? base + step :
									       base - step;

	return spile_float_pack(
		spile_float_normalize(sum, large.exponent - 63, sum && large.is_negative));
}

struct spile_float spile_float_product(struct spile_float a, struct spile_float b)
{
	return spile_float_normalize((unsigned __int128)a.digits * b.digits,
				     a.exponent + b.exponent, a.is_negative != b.is_negative);
}

/* The division is made a bit at a time, since the kernel cannot divide 128 bits. */
struct spile_float spile_float_quotient(struct spile_float a, struct spile_float b)
{
	enum {
		STEPS = 66
	};
	unsigned __int128 rest = a.digits, quotient = 0;

	for (uint32_t i = 0; i < STEPS; i++, rest <<= 1) {
		quotient = quotient << 1 | (rest >= b.digits);
		rest -= quotient & 1 ? b.digits : 0;
	}
	return spile_float_normalize(quotient | (rest != 0), a.exponent - b.exponent - (STEPS - 1),
				     a.is_negative != b.is_negative);
}

uint64_t spile_float_multiply(uint64_t a, uint64_t b)
{
	if (spile_float_is_finite(a) && spile_float_is_finite(b))
		return spile_float_pack(
			spile_float_product(spile_float_unpack(a), spile_float_unpack(b)));
	if (spile_float_is_nan(a) || spile_float_is_nan(b) || is_zero(a) || is_zero(b))
		return SPILE_FLOAT_NAN;
	return ((a ^ b) & SPILE_FLOAT_SIGN) | SPILE_FLOAT_INFINITY;
}

uint64_t spile_float_divide(uint64_t a, uint64_t b)
{
	const uint64_t sign = (a ^ b) & SPILE_FLOAT_SIGN;

	if (spile_float_is_nan(a) || spile_float_is_nan(b) || (is_zero(a) && is_zero(b)) ||
	    (!spile_float_is_finite(a) && !spile_float_is_finite(b)))
		return SPILE_FLOAT_NAN;
	if (!spile_float_is_finite(a) || is_zero(b))
		return sign | SPILE_FLOAT_INFINITY;
	if (!spile_float_is_finite(b) || is_zero(a))
		return sign;
	return spile_float_pack(spile_float_quotient(spile_float_unpack(a), spile_float_unpack(b)));
}

uint64_t spile_float_remainder(uint64_t a, uint64_t b)
{
	if (!spile_float_is_finite(a) || spile_float_is_nan(b) || is_zero(b))
		return SPILE_FLOAT_NAN;

	const struct spile_float x = spile_float_unpack(a), y = spile_float_unpack(b);

	if (!spile_float_is_finite(b) || is_zero(a) || x.exponent < y.exponent - 1)
		return a;

	const unsigned __int128 divisor = (unsigned __int128)y.digits << 1;
	unsigned __int128 rest = x.digits;
	bool is_odd = false;

	for (int32_t i = y.exponent - 1; i < x.exponent; i++) {
		rest <<= 1;
		is_odd = rest >= divisor;
		rest -= is_odd ? divisor : 0;
	}

	const bool overshoots = 2 * rest + is_odd > divisor;

	return spile_float_pack(spile_float_normalize(overshoots ? divisor - rest : rest,
						      y.exponent - 1, x.is_negative != overshoots));
}

uint64_t spile_float_root(uint64_t a)
{
	if (is_zero(a) || a == SPILE_FLOAT_INFINITY)
		return a;
	if (a > SPILE_FLOAT_INFINITY)
		return SPILE_FLOAT_NAN;

	const struct spile_float x = spile_float_unpack(a);
	const int32_t shift = 62 + (x.exponent & 1);
	const unsigned __int128 square = (unsigned __int128)x.digits << shift;
	uint64_t root = 0;

	for (uint64_t bit = 1ULL << 63; bit; bit >>= 1)
		if ((unsigned __int128)(root | bit) * (root | bit) <= square)
			root |= bit;
	return spile_float_pack(
		spile_float_normalize(root | ((unsigned __int128)root * root != square),
				      (x.exponent - shift) / 2, false));
}

uint64_t spile_float_from_integer(int64_t value)
{
	return spile_float_pack(spile_float_normalize(
		value < 0 ? -(uint64_t)value : (uint64_t)value, 0, value < 0));
}

uint64_t spile_float_from_single(uint32_t bits)
{
	const uint32_t fraction = bits & 0x7fffff;
	const int32_t field = (int32_t)(bits >> 23 & 0xff);

	/* A NaN keeps its sign and its payload, and is made quiet. */
	if (field == 0xff)
		return (uint64_t)(bits >> 31) << 63 | (uint64_t)fraction << (FRACTION_BITS - 23) |
		       (fraction ? SPILE_FLOAT_NAN : SPILE_FLOAT_INFINITY);
	return spile_float_pack(spile_float_normalize(fraction | (field ? 1U << 23 : 0),
						      (field ?: 1) - 150, bits >> 31));
}

int64_t spile_float_to_integer(uint64_t bits, enum spile_rounding rounding)
{
	const struct spile_float x = spile_float_unpack(bits);

	if (x.exponent >= 0)
		return (int64_t)SPILE_FLOAT_SIGN;

	const unsigned __int128 quarters =
		shift_down((unsigned __int128)x.digits << 2, (uint32_t)-x.exponent);
	const bool rounds_outward = rounding == (x.is_negative ? SPILE_ROUND_DOWN : SPILE_ROUND_UP);
	const uint32_t nudge = rounding == SPILE_ROUND_TO_EVEN ? 1 + (uint32_t)(quarters >> 2 & 1) :
			       rounding == SPILE_ROUND_AWAY    ? 2 :
			       rounds_outward		       ? 3 :
								 0;
	const uint64_t magnitude = (uint64_t)((quarters + nudge) >> 2);

	return (int64_t)(x.is_negative ? -magnitude : magnitude);
}
