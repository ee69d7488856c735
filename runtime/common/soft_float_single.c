// SPDX-License-Identifier: GPL-2.0-or-later
/* Narrows a double to a float. */
#include "runtime/common/soft_float.h"

enum {
	FRACTION_BITS = 23,
	LOWEST_EXPONENT = -126,
	HIGHEST_EXPONENT = 127,
	SINGLE_INFINITY = 0xff << FRACTION_BITS,
	SINGLE_QUIET_BIT = 1 << (FRACTION_BITS - 1),
	LOST_BITS = 52 - FRACTION_BITS,
};

uint32_t spile_float_to_single(uint64_t bits)
{
	const uint32_t sign = (uint32_t)(bits >> 63) << 31;
	const struct spile_float number = spile_float_unpack(bits);
	const int32_t exponent = number.exponent + 63;
	/* A subnormal float has the lowest exponent, and keeps fewer of the digits. */
	const int32_t kept_exponent = exponent < LOWEST_EXPONENT ? LOWEST_EXPONENT : exponent;
	const int32_t shift = 63 - FRACTION_BITS + kept_exponent - exponent;
	uint64_t kept, lost;

	if (spile_float_is_nan(bits))
		return sign | SINGLE_INFINITY | SINGLE_QUIET_BIT |
		       (uint32_t)(bits >> LOST_BITS & (SINGLE_QUIET_BIT - 1));
	if (!spile_float_is_finite(bits) || (number.digits && exponent > HIGHEST_EXPONENT))
		return sign | SINGLE_INFINITY;
	if (!number.digits || shift > 64)
		return sign;
	kept = number.digits >> 1 >> (shift - 1);
	lost = number.digits << (64 - shift);
	kept += lost > SPILE_FLOAT_SIGN || (lost == SPILE_FLOAT_SIGN && kept & 1);
	/* The leading bit of `kept`, and any carry from rounding, add to the exponent's field. */
	return sign |
	       (((uint32_t)(kept_exponent - LOWEST_EXPONENT) << FRACTION_BITS) + (uint32_t)kept);
}
