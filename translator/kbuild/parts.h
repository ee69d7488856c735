/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A part of the runtime, which is one of its files, may not compile for a kernel that Spile has not
 * met. It is then left out of the archive, and only a script that needs it is refused.
 */
#pragma once

#include "lib/kernel/release.h"

/*
 * The GVariant type of a list that has, for each part left out, its source and the compiler's first
 * error.
 */
#define BROKEN_PARTS_TYPE "a(ss)"

/*
 * Takes out of `objects` those that make failed to build in `work`, and returns the list of them,
 * with the errors from its `output`. Returns NULL if there are none, or if one failed for a cause
 * that may pass, such as a full disk.
 */
GVariant *parts_take_broken(GPtrArray *objects, const char *work, const char *output);

/* Whether the kernel exports the symbol to modules, by the text of its Module.symvers. */
bool kernel_exports(GBytes *symbol_versions, const char *symbol);
/* Reads the kernel's Module.symvers. */
GBytes *kernel_read_symbol_versions(const struct release *release, GError **error);

/*
 * If the missing symbol is the runtime's and some part is broken, sets the error to name that part
 * and returns true.
 */
bool parts_explain(GVariant *broken, const struct release *release, const char *symbol,
		   GError **error);
