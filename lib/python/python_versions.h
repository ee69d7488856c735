/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The versions of CPython, as data. A new one is a row in python_versions.c. */
#pragma once

#include "runtime/common/python.h"

#include <stddef.h>

/* One offset to copy from _Py_DebugOffsets, with which _PyRuntime starts from Python 3.13 on. */
struct python_debug_offset {
	size_t field; /* where it goes in struct python_version */
	uint32_t word; /* which 64-bit word of _Py_DebugOffsets holds it */
};

struct python_version {
	uint32_t number; /* as in struct spile_python */
	/* Tp_basicsize of a code object, which differs in a build with another layout. */
	uint32_t code_size;
	uint32_t runtime_interpreters, runtime_gil; /* offsets in _PyRuntime */
	/*
	 * The offset of the GIL in an interpreter, which the debug offsets of the GIL's fields
	 * include.
	 */
	uint32_t interpreter_own_gil;
	uint32_t free_threaded_state_shift; /* `objects.text_state_shift` in such a build */
	struct spile_python_layout layout;
	struct spile_python_objects objects;
	const struct python_debug_offset *debug_offsets; /* NULL, or ended by word 0 */
};

/* Finds a version by its number, such as 311. NULL if it is unknown. */
const struct python_version *python_version_find(uint32_t number);

/* For the versions that export no Py_Version: a symbol that came with each, the newest first. */
extern const struct python_version_marker {
	const char *symbol;
	uint32_t number;
} python_version_markers[];
