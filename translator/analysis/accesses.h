/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the reads and writes of variables. This is the one place that knows how each construct uses
 * them.
 */
#pragma once

#include "translator/syntax/tree.h"

enum access_kind {
	ACCESS_READ = 1, /* an update whose value nothing uses, such as `n++` alone, is no read */
	ACCESS_WRITE = 2,
	ACCESS_ACCUMULATE = 4, /* by <<< */
	ACCESS_DELETE = 8, /* deleting an element is an ACCESS_WRITE too */
	ACCESS_CHANGE = ACCESS_WRITE | ACCESS_ACCUMULATE | ACCESS_DELETE,

	/* The rest say more of one of those. */
	ACCESS_ADD = 16, /* the write is a statement for which expr_is_addition() holds */
	ACCESS_FOREACH = 32,
	ACCESS_SORT = 64, /* the foreach is sorted, which reorders the array's entries */
	ACCESS_SLICE = 128, /* the `in` or the delete has a "*" among its keys */
};

struct access {
	const struct expr *reference; /* an EXPR_VARIABLE */
	struct variable *variable;
	uint32_t kinds; /* bits of enum access_kind */
	expr_list keys; /* empty unless the access is to one element of an array */
};

typedef void access_visitor(const struct access *access, void *data);

/* Calls `visit` for each use of a variable in `stmt`. It does not follow calls. */
void for_each_access(struct stmt *stmt, access_visitor *visit, void *data);
/* Does as for_each_access(), but leaves out the statements inside `stmt`. */
void for_each_own_access(struct stmt *stmt, access_visitor *visit, void *data);

/* Whether `expr` is ++, --, += or -=. */
bool expr_is_addition(const struct expr *expr);
