/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Recognises CPython in a program or a library, by the symbols that it exports. */
#pragma once

#include "lib/elf/binary.h"
#include "runtime/common/stack.h"

/*
 * Fills `python` with what the module needs to read the interpreter's frames. `functions` is the
 * unwind table's sorted array of struct spile_function_entry. `python` is left alone if the file
 * has no interpreter. It is left alone too, and the call fails, if the interpreter cannot be read.
 *
 * The extension is appended to `texts`, also for a file that holds only the _asyncio module.
 * `texts` is NULL for an older module, which takes no extension and reads no free-threaded build.
 */
bool binary_find_python(struct binary *binary, const GArray *functions, struct spile_python *python,
			GString *texts, GError **error);
