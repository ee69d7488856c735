/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A part of the runtime, which is one of its files, may not compile for a kernel that Spile has not
 * met. It is then left out of the archive, and only a script that needs it is refused.
 */
#pragma once

#include "lib/kernel/release.h"

/* For each part that was left out, its source and the compiler's first error. */
#define BROKEN_PARTS_TYPE "a(ss)"

/*
 * Takes out of `objects` those that make did not leave in `work`, and gives the reasons, which are
 * in its `output`. Returns NULL if there are none, or if one failed for a cause that may pass, such
 * as a full disk.
 */
GVariant *parts_take_broken(GPtrArray *objects, const char *work, const char *output);

/* Whether modules of that kernel can use the symbol. */
bool kernel_exports(GBytes *symbol_versions, const char *symbol);
GBytes *kernel_read_symbol_versions(const struct release *release, GError **error);

/* Says why no module for that kernel can have the symbol, if the cause is in the runtime. */
bool parts_explain(GVariant *broken, const struct release *release, const char *symbol,
		   GError **error);
