/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How often each variable is read and written. */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

/* Sets each variable's `reads` and `writes`. A statement such as `n++` alone only writes. */
void count_uses(struct program *program);

/*
 * Warns of the user's locals that are only read or only written, and of arrays and aggregates that
 * are never filled. Most of those are misspelt names.
 */
void warn_of_stray_variables(struct compilation *compilation, struct program *program);
