/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Formulas that compute with floats and doubles, for variables that an optimiser has folded away.
 * Each function returns NULL where the result might not be the program's own.
 */
#pragma once

#include "lib/ctypes/variable.h"

/* The same bits, taken as a floating-point number of `size` bytes or, with 0, as an integer. */
const struct formula *float_reinterpret(struct arena *arena, const struct formula *bits,
					uint64_t size);
/* Converts a float, a double or a signed integer to a floating-point number of `size` bytes. */
const struct formula *float_convert(struct arena *arena, const struct formula *value,
				    uint64_t size);
const struct formula *float_negate(struct arena *arena, const struct formula *value);
const struct formula *float_absolute(struct arena *arena, const struct formula *value);
/* `operation` is as a script writes it. */
const struct formula *float_arithmetic(struct arena *arena, const struct formula *left,
				       const char *operation, const struct formula *right);
