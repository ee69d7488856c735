/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the reads and writes of variables. This is the one place that knows how each construct uses
 * them.
 */
#pragma once

#include "translator/syntax/tree.h"

enum access {
	ACCESS_READ = 1, /* an update whose value nothing uses, such as `n++` alone, is no read */
	ACCESS_WRITE = 2,
	ACCESS_ACCUMULATE = 4, /* by <<< */
	ACCESS_DELETE = 8, /* deleting an element is an ACCESS_WRITE too */
	ACCESS_SORT = 16, /* a sorted foreach, which reorders the array's entries */
	ACCESS_CHANGE = ACCESS_WRITE | ACCESS_ACCUMULATE | ACCESS_DELETE,
};

/* `reference` is an EXPR_VARIABLE, and `access` holds bits of enum access. */
typedef void access_visitor(const struct expr *reference, uint32_t access, void *data);

/* Calls `visit` for each use of a variable in `stmt`. It does not follow calls. */
void for_each_access(struct stmt *stmt, access_visitor *visit, void *data);
