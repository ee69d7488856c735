// SPDX-License-Identifier: GPL-2.0-or-later
/* The floating-point intrinsics, over runtime/common/soft_float.h. */
#include "runtime/common/soft_float.h"
#include "runtime/kernel/library/string.h"

#include <linux/kernel.h>

/* The work charged to a hit, in instructions. Each is the cost at the largest exponents. */
enum {
	WORK_FOR_A_REMAINDER = 25000,
	WORK_TO_PARSE = 20000,
	WORK_TO_WRITE = 40000,
	WORK_PER_DECIMAL = 400,
};

#define QUIET_BIT (1ULL << 51)

static bool is_signalling(uint64_t bits)
{
	return spile_float_is_nan(bits) && !(bits & QUIET_BIT);
}

/*
 * Returns an operand that is a NaN, made quiet, or else the result. IEEE 754 leaves open which of
 * two is passed on. This takes a signalling one before a quiet one, and then the first, as
 * SystemTap does.
 */
static int64_t pass_on_nan(uint64_t a, uint64_t b, uint64_t result)
{
	if (spile_float_is_nan(a) && (is_signalling(a) || !is_signalling(b)))
		return a | QUIET_BIT;
	return spile_float_is_nan(b) ? b | QUIET_BIT : result;
}

int64_t spile_fp_add(struct spile_context *c, int64_t a, int64_t b)
{
	return pass_on_nan(a, b, spile_float_add(a, b));
}

int64_t spile_fp_subtract(struct spile_context *c, int64_t a, int64_t b)
{
	return pass_on_nan(a, b, spile_float_add(a, b ^ SPILE_FLOAT_SIGN));
}

int64_t spile_fp_multiply(struct spile_context *c, int64_t a, int64_t b)
{
	return pass_on_nan(a, b, spile_float_multiply(a, b));
}

int64_t spile_fp_divide(struct spile_context *c, int64_t a, int64_t b)
{
	return pass_on_nan(a, b, spile_float_divide(a, b));
}

int64_t spile_fp_remainder(struct spile_context *c, int64_t a, int64_t b)
{
	spile_charge(c, WORK_FOR_A_REMAINDER);
	return pass_on_nan(a, b, spile_float_remainder(a, b));
}

int64_t spile_fp_root(struct spile_context *c, int64_t a)
{
	return pass_on_nan(a, a, spile_float_root(a));
}

int64_t spile_fp_from_integer(struct spile_context *c, int64_t value)
{
	return spile_float_from_integer(value);
}

int64_t spile_fp_from_single(struct spile_context *c, int64_t bits)
{
	return spile_float_from_single((uint32_t)bits);
}

/* A float's own bits come extended with zeros or with their sign, and a widened one's do not. */
int64_t spile_fp_widen_once(struct spile_context *c, int64_t bits)
{
	const bool is_widened = bits != (uint32_t)bits && bits != (int32_t)bits &&
				bits == spile_float_from_single(spile_float_to_single(bits));

	return is_widened ? bits : spile_float_from_single((uint32_t)bits);
}

int64_t spile_fp_to_single(struct spile_context *c, int64_t bits)
{
	return spile_float_to_single(bits);
}

/* A number that does not fit gives the nearest that does, and a NaN gives 0. */
int64_t spile_fp_to_integer(struct spile_context *c, int64_t bits, int64_t rounding)
{
	const int64_t number = spile_float_to_integer(bits, (enum spile_rounding)rounding);

	if (spile_float_is_nan(bits))
		return 0;
	return number == S64_MIN && bits > 0 ? S64_MAX : number;
}

/* SystemTap reads a text with no digits, such as "" or "-.", as zero. */
static bool lacks_only_digits(const char *text)
{
	text += *text == '-' || *text == '+';
	text += *text == '.';
	return !*text;
}

int64_t spile_fp_from_text(struct spile_context *c, const struct spile_string *text)
{
	uint64_t bits;

	spile_charge(c, WORK_TO_PARSE);
	if (!spile_float_parse(text->text, &bits) && !lacks_only_digits(text->text)) {
		spile_fail(c, "invalid format");
		spile_advise(c, "'%s' is not a decimal number", text->text);
	}
	return bits;
}

void spile_fp_to_text(struct spile_context *c, struct spile_string *result, int64_t bits,
		      int64_t decimals)
{
	struct spile_writer writer = string_open(c, result, 0);

	if (spile_float_is_finite(bits))
		spile_float_write(&writer, bits, clamp_t(s64, decimals, 0, U32_MAX));
	else if (spile_float_is_nan(bits))
		spile_write_text(&writer, "NaN");
	else
		spile_write_text(&writer, bits < 0 ? "-Infinity" : "Infinity");
	string_close(result, &writer);
	spile_charge(c, WORK_TO_WRITE + WORK_PER_DECIMAL * result->length);
}
