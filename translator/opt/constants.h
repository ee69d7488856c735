/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out operations on literals, and drops the code that they rule out. */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

enum folding {
	/* Before types are found, so that a branch that @defined rules out has no say in them. */
	FOLD_DECIDED_EARLY,
	/* After, since scripts write `if (0) x = 1` to give x a type. */
	FOLD_ALL,
};

/* Needs the effects found. */
void fold_constants(struct compilation *compilation, struct program *program, enum folding folding);
