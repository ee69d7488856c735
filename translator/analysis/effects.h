/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What each routine can do, counting all that it calls. */
#pragma once

#include "translator/analysis/accesses.h"
#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

/*
 * Sets the `effects` of every routine. It also replaces the program's list of functions by those
 * that a handler can reach, callees first.
 */
void find_effects(struct compilation *compilation, struct program *program);

/* Whether evaluating `expr` does anything but give a value or fail. It needs find_effects(). */
bool expr_is_observable(struct expr *expr);

/* Whether the node has a lasting effect of its own, apart from its operands and its callee. */
bool node_has_lasting_effect(const struct expr *expr);
/* Whether running `stmt` can have a lasting effect, if it has no `next`. It needs find_effects().
 */
bool stmt_has_lasting_effect(struct stmt *stmt);

/* Whether a printing call's format has a %m or a %M. */
bool print_reads_memory(const struct expr *print);

/* Calls `visit` once for each function that `routine` can reach. */
void for_each_callee(struct routine *routine, void (*visit)(struct function *function, void *data),
		     void *data);
/* Does as for_each_access(), and also in every function that `stmt` can reach. */
void for_each_access_through_calls(struct stmt *stmt, access_visitor *visit, void *data);
