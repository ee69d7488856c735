/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Moves the test that guards a rare write ahead of the effects that come before it. */
#pragma once

#include "translator/elab/program.h"

/* It needs effects, each global's `needs_lock` and each function's `is_foreseeable`. */
void make_tests_early(struct arena *arena, struct program *program);
