/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Things that must have one type share a cell, by union-find. One pass over the program then
 * reaches the fixed point, and each cell remembers the place that settled it.
 */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/syntax/tree.h"

struct type_cell {
	struct type_cell *parent;
	enum value_type type;
	struct location settled_at;
};

struct type_cell *cell_create(struct arena *arena, enum value_type type, struct location at);
struct type_cell *cell_root(struct type_cell *cell);

/* `expr` has the type in `given`, and stands where `wanted` is needed. `holder` may name that
 * place. */
void cell_unify(struct compilation *compilation, const struct expr *expr, struct type_cell *given,
		struct type_cell *wanted, const char *holder);
