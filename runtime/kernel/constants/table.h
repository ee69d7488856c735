/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the sets of runtime/common/constant_sets.def are written. */
#pragma once

#include <linux/types.h>

/*
 * A name applies to a number whose bits under `mask` equal `value`, unless an earlier name of the
 * set took any of those bits. A set ends with a mask of 0.
 */
struct named_constant {
	u32 mask;
	u32 value;
	const char *name;
};

/* clang-format off */
#define NAMED(name, mask, value) { mask, value, name }
#define FIELD(mask, value) NAMED(#value, mask, value)
#define FLAG(flag) NAMED(#flag, flag, flag)
#define VALUE(value) NAMED(#value, ~0U, value)
#define NUMBER(name, value) NAMED(name, ~0U, value)
#define CONSTANT_SET(set, ...) \
	const struct named_constant spile_constants_##set[] = { __VA_ARGS__, {} }
/* clang-format on */

#define CHOICE(set) extern const struct named_constant spile_constants_##set[];
/*
 * BITS is an alias and not a wrapper, since a wrapper would expand a set's name that is also a
 * kernel macro.
 */
#define BITS CHOICE
#include "runtime/common/constant_sets.def"
#undef CHOICE
#undef BITS
