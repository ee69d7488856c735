/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Constant folding: works out operations on literals, and drops the code that they rule out. */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

enum folding {
	/*
	 * Folds only what depends on @defined or @probewrite. It comes before type inference, so
	 * that a branch which they rule out has no say in the types.
	 */
	FOLD_DECIDED_EARLY,
	/*
	 * Folds everything. It comes after inference, since scripts write `if (0) x = 1` to give x
	 * a type.
	 */
	FOLD_ALL,
};

/* Needs find_effects(), to know which operands may be dropped. */
void fold_constants(struct compilation *compilation, struct program *program, enum folding folding);
