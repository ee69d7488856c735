/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds the profiles from a script's profile items, and writes the tables that those ask for. */
#pragma once

#include "runtime/user/report/profiles.h"
#include "runtime/user/stream/definitions.h"
#include "runtime/user/stream/items.h"

/* Appends any text that the item asks for to `out`. A table is redrawn in place only if `out` is
 * bound for the standard output, and that is a terminal. Returns false if the item has a stack that
 * has not been defined. */
bool profiles_collect(struct profiles *profiles, const struct definitions *definitions,
		      const struct profile_item *item, GString *out, bool is_standard_output);
/* The path of an item's process, stacks and note, or NULL if a stack has not been defined. */
const struct call_path *profiles_path_of(struct profiles *profiles,
					 const struct definitions *definitions,
					 const struct profile_item *item);
/* For a replay that ends early: appends each live table whose last printing has not come. */
void profiles_finish_tables(struct profiles *profiles, GString *out);
