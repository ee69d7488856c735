/* What each routine can do, counting all that it calls. */
#pragma once

#include "translator/compilation.h"
#include "translator/program.h"

/* Also leaves in the program only the functions that a handler can reach, callees first. */
void find_effects(struct compilation *compilation, struct program *program);

/* Whether evaluating `expr` does anything but give a value or fail. Needs the effects found. */
bool expr_is_observable(struct expr *expr);

/* Calls `visit` once for each function that `routine` can reach. */
void for_each_callee(struct routine *routine, void (*visit)(struct function *function, void *data),
		     void *data);
