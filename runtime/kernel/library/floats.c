// SPDX-License-Identifier: GPL-2.0-or-later
/* The floating-point intrinsics, over runtime/common/soft_float.h. */
#include "runtime/common/soft_float.h"
#include "runtime/kernel/library/string.h"

/* The work charged to a hit, in instructions. Each is the cost at the largest exponents. */
enum {
	WORK_FOR_A_REMAINDER = 25000,
	WORK_TO_PARSE = 20000,
	WORK_TO_WRITE = 40000,
	WORK_PER_DECIMAL = 400,
};

int64_t spile_fp_add(struct spile_context *c, int64_t a, int64_t b)
{
	return spile_float_add(a, b);
}

int64_t spile_fp_multiply(struct spile_context *c, int64_t a, int64_t b)
{
	return spile_float_multiply(a, b);
}

int64_t spile_fp_divide(struct spile_context *c, int64_t a, int64_t b)
{
	return spile_float_divide(a, b);
}

int64_t spile_fp_remainder(struct spile_context *c, int64_t a, int64_t b)
{
	spile_charge(c, WORK_FOR_A_REMAINDER);
	return spile_float_remainder(a, b);
}

int64_t spile_fp_root(struct spile_context *c, int64_t a)
{
	return spile_float_root(a);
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

int64_t spile_fp_to_integer(struct spile_context *c, int64_t bits, int64_t rounding)
{
	return spile_float_to_integer(bits, (enum spile_rounding)rounding);
}

int64_t spile_fp_from_text(struct spile_context *c, const struct spile_string *text)
{
	uint64_t bits;

	spile_charge(c, WORK_TO_PARSE);
	if (!spile_float_parse(text->text, &bits))
		spile_fail(c, "'%s' is not a decimal number", text->text);
	return bits;
}

void spile_fp_to_text(struct spile_context *c, struct spile_string *result, int64_t bits,
		      int64_t decimals)
{
	struct spile_writer writer = string_open(c, result, 0);

	spile_float_write(&writer, bits,
			  decimals < 0	 ? 0 :
			  decimals >> 31 ? ~0U :
					   (uint32_t)decimals);
	string_close(result, &writer);
	spile_charge(c, WORK_TO_WRITE + WORK_PER_DECIMAL * result->length);
}
