/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The commands with which kbuild compiled and linked the stand-in script. Replaying them for a real
 * script takes a small part of the time that make needs just to start.
 */
#pragma once

#include "lib/kernel/release.h"

/*
 * Whether the commands run in the module's folder, as they do from kernel commit 13b25489b6f8 on,
 * or in the kernel's; and the commands, each a list of words.
 */
#define RECIPE_TYPE "(baas)"

/* Appends to `inputs` the names of the files in `work` that a replay needs. */
GVariant *recipe_record(const char *work, GPtrArray *inputs);

/* False if kbuild's commands were not understood. */
bool recipe_is_usable(GVariant *recipe);

/* `work` holds those files, the archive and the script. The module appears there. */
bool recipe_replay(GVariant *recipe, const struct release *release, const char *work,
		   GString *output, GError **error);
