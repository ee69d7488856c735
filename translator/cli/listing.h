/* SPDX-License-Identifier: GPL-2.0-or-later */
/* -l, -L and the --dump options, which print what there is instead of building anything. */
#pragma once

#include "translator/elab/names.h"

/*
 * Lists the points of the one probe in `script`, for -l and -L. Returns false if nothing matches.
 */
bool list_points(struct name_resolver *resolver, const struct script_file *script, GString *out,
		 GError **error);

/* Lists the probe types, the aliases or the functions, for a --dump option. */
void dump_library(struct name_resolver *resolver, enum dump dump, GString *out);
