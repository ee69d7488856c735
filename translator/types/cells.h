/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Unification. A cell is a type variable: it holds a type, or is still unknown. Cells that must
 * have one type are merged by union-find, and each remembers the place that decided its type, for
 * the message about a mismatch.
 */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/syntax/tree.h"

struct type_cell {
	struct type_cell *parent; /* NULL in a root, whose other fields alone count */
	enum value_type type;
	struct location settled_at;
};

struct type_cell *cell_create(struct arena *arena, enum value_type type, struct location at);
/* Returns the cell that stands for all that were merged with this one. */
struct type_cell *cell_root(struct type_cell *cell);

/*
 * Makes two cells agree, or reports a mismatch at `expr`. `given` is the type of `expr`, and
 * `wanted` is that of the place where it stands. `holder` names that place for the message, or is
 * NULL.
 */
void cell_unify(struct compilation *compilation, const struct expr *expr, struct type_cell *given,
		struct type_cell *wanted, const char *holder);
