/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The versions of CPython, as data. A new one is a row in python_versions.c. */
#pragma once

#include "runtime/common/python.h"

#include <stddef.h>

/* An offset that is read from the interpreter's own table, which starts its _PyRuntime. */
struct python_table_entry {
	size_t field; /* in struct python_version */
	uint32_t word;
};

struct python_version {
	uint32_t number; /* as in struct spile_python */
	uint32_t code_size; /* of a code object, by which a build with another layout is told */
	uint32_t runtime_interpreters, runtime_gil; /* offsets in _PyRuntime */
	uint32_t interpreter_own_gil; /* what the table's offsets of a GIL's fields count from */
	struct spile_python_layout layout;
	const struct python_table_entry *table; /* NULL, or ended by word 0 */
};

/* NULL if it is unknown. */
const struct python_version *python_version_find(uint32_t number);

/* For those that do not state their version: a symbol that came with each, the newest first. */
extern const struct python_birthmark {
	const char *symbol;
	uint32_t number;
} python_birthmarks[];
