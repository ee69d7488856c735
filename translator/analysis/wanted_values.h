/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the globals that a script writes and whose values it never wants, which are printed at the
 * end. This is a stricter test than count_uses() makes, and follows what SystemTap takes for dead:
 * `ok ? hits++ : misses++` as a statement wants neither count, and nor does a loop with an empty
 * body want what it tests. The code itself stays, since it still does its work.
 */
#pragma once

#include "translator/elab/program.h"

/* Returns the user's own such globals, in the order of their declarations. It needs effects. */
variable_list find_unwanted_globals(struct arena *arena, struct program *program);
