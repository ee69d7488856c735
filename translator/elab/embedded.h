/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a piece of embedded C says of itself, in its comments and by the macros that it uses. */
#pragma once

#include "translator/syntax/tree.h"

/* Whether it holds the comment, such as "pure". */
bool embedded_is_marked(const struct expr *code, const char *marker);
bool embedded_mentions(const struct expr *code, const char *word);

/*
 * Lists the variables that it uses, by name: those of its pragmas, and the parameters of
 * `function`, which is NULL in a handler.
 */
void embedded_list_variables(struct arena *arena, struct expr *code,
			     const struct function *function);
