/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a piece of embedded C declares about itself, in its comments and by the macros that it uses.
 */
#pragma once

#include "translator/syntax/tree.h"

/* Whether the code has a comment that is just that marker, such as "pure". */
bool embedded_is_marked(const struct expr *code, const char *marker);
/* Whether the word occurs anywhere in the code's text. */
bool embedded_mentions(const struct expr *code, const char *word);

/*
 * Whether the function's calls may share one result. The marker "stable" counts only where its
 * conditions hold: the function is pure, and has no parameter.
 */
bool function_is_stable(const struct function *function);

/*
 * Fills the code's `reads` and `writes` with unbound references: the variables of its pragmas, and
 * the parameters of `function` that it can use. `function` is NULL in a handler.
 */
void embedded_list_variables(struct arena *arena, struct expr *code,
			     const struct function *function);
