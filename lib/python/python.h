/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Recognises CPython in a program or a library, by the symbols that it exports. */
#pragma once

#include "lib/elf/binary.h"
#include "runtime/common/stack.h"

/*
 * `functions` are the entries of its frame data, in order. For a file with no interpreter, or one
 * that cannot be read, `python` is left as zeros, and the second case is an error.
 */
bool binary_find_python(struct binary *binary, const GArray *functions, struct spile_python *python,
			GError **error);
