/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the sets of runtime/common/constant_sets.def are written. */
#pragma once

#include <linux/types.h>

/* It applies if the bits under `mask` equal `value`, and no earlier symbol took any of them. */
struct symbol {
	u32 mask;
	u32 value;
	const char *name;
};

/* clang-format off */
#define NAMED(name, mask, value) { mask, value, name }
#define FIELD(mask, value) NAMED(#value, mask, value)
#define FLAG(flag) NAMED(#flag, flag, flag)
#define VALUE(value) NAMED(#value, ~0U, value)
#define SYMBOLS(set, ...) const struct symbol spile_symbols_##set[] = { __VA_ARGS__, {} }
/* clang-format on */

#define CHOICE(set) extern const struct symbol spile_symbols_##set[];
/* Passing `set` on would expand it, where the kernel has a macro of that name. */
#define BITS CHOICE
#include "runtime/common/constant_sets.def"
#undef CHOICE
#undef BITS
