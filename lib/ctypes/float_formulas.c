// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The runtime computes only with doubles, so a float is widened and the result is narrowed again.
 * A double has over twice a float's precision, so rounding twice gives what rounding once would.
 */
#include "lib/ctypes/float_formulas.h"

#include <string.h>

static const struct formula *apply(struct arena *arena, enum float_operation operation,
				   const struct formula *left, const struct formula *right)
{
	const struct formula formula = { FORMULA_FLOAT_OPERATION,
					 operation,
					 NULL,
					 left,
					 right,
					 operation == FLOAT_NARROW ? sizeof(float) :
								     sizeof(double) };

	return arena_copy(arena, &formula, sizeof(formula));
}

const struct formula *float_reinterpret(struct arena *arena, const struct formula *bits,
					uint64_t size)
{
	if (size && size != sizeof(float) && size != sizeof(double))
		return NULL;

	struct formula *copy = arena_copy(arena, bits, sizeof(*bits));

	copy->float_size = (uint8_t)size;
	return copy;
}

const struct formula *float_convert(struct arena *arena, const struct formula *value, uint64_t size)
{
	if (size != sizeof(float) && size != sizeof(double))
		return NULL;
	if (value->float_size == size)
		return value;
	if (value->float_size != sizeof(double))
		value = apply(arena, value->float_size ? FLOAT_WIDEN : FLOAT_FROM_INTEGER, value,
			      NULL);
	return size == sizeof(float) ? apply(arena, FLOAT_NARROW, value, NULL) : value;
}

static const struct formula *mask(struct arena *arena, const struct formula *value,
				  const char *operation, uint64_t bits)
{
	return float_reinterpret(
		arena,
		formula_operation(arena, value, operation,
				  formula_leaf(arena, FORMULA_CONSTANT, (int64_t)bits)),
		value->float_size);
}

static uint64_t sign_bit(const struct formula *value)
{
	return UINT64_C(1) << (value->float_size == sizeof(float) ? 31 : 63);
}

const struct formula *float_negate(struct arena *arena, const struct formula *value)
{
	return mask(arena, value, "^", sign_bit(value));
}

const struct formula *float_absolute(struct arena *arena, const struct formula *value)
{
	return mask(arena, value, "&", sign_bit(value) - 1);
}

const struct formula *float_arithmetic(struct arena *arena, const struct formula *left,
				       const char *operation, const struct formula *right)
{
	if (left->float_size != right->float_size || !strchr("+-*/", *operation))
		return NULL;
	if (*operation == '-')
		right = float_negate(arena, right);
	return float_convert(arena,
			     apply(arena,
				   *operation == '*' ? FLOAT_MULTIPLY :
				   *operation == '/' ? FLOAT_DIVIDE :
						       FLOAT_ADD,
				   float_convert(arena, left, sizeof(double)),
				   float_convert(arena, right, sizeof(double))),
			     left->float_size);
}
