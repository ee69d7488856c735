/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Works out the values of later expressions at a handler's lock point, so that a hit can lock the
 * stripes of its keys before it uses any.
 *
 * A foreseen value is an expression that has no effect, and that uses only what is known at the
 * lock point. It need not always be right. It is wrong if it reads memory that changes before the
 * key itself is evaluated, and the runtime then takes the right stripe late.
 */
#pragma once

#include "translator/elab/program.h"

/* What is known of one routine's variables, at one place in its code. */
struct known_values {
	struct arena *arena;
	GHashTable *by_variable; /* the foreseen value of each, or NULL if it has none */
	bool is_in_handler; /* so a variable that is not in the table is its own value */
};

/* Sets each function's `is_foreseeable`. It needs each global's `is_changed`. */
void find_foreseeable_functions(struct program *program);

/* Returns the foreseen value of `expr`, or NULL. */
struct expr *foresee(const struct known_values *known, struct expr *expr);

/* Whether no two CPUs have this foreseen value at once, as for tid() and cpu(). It may be NULL. */
bool value_is_private(const struct expr *value);
