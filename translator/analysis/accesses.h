/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one place that knows how each construct uses the variables that it names. */
#pragma once

#include "translator/syntax/tree.h"

enum access {
	ACCESS_READ = 1, /* an update whose value nothing uses, such as `n++` alone, is no read */
	ACCESS_WRITE = 2,
	ACCESS_ACCUMULATE = 4,
	ACCESS_DELETE = 8, /* with ACCESS_WRITE, if it is of an element */
	ACCESS_SORT = 16,
	ACCESS_CHANGE = ACCESS_WRITE | ACCESS_ACCUMULATE | ACCESS_DELETE,
};

/* `reference` is a variable's name, and `access` is a set of the above. */
typedef void access_visitor(const struct expr *reference, uint32_t access, void *data);

/* Calls are not followed. */
void for_each_access(struct stmt *stmt, access_visitor *visit, void *data);
