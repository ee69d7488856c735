/*
 * The commands with which kbuild compiled and linked the stand-in script. Replaying them for a real
 * script takes a small part of the time that make needs just to start.
 */
#pragma once

#include "lib/release/release.h"

/* A list of commands, each a list of words. It is empty if kbuild's were not understood. */
#define RECIPE_TYPE "aas"

/* Appends to `inputs` the names of the files in `work` that a replay needs. */
GVariant *recipe_record(const char *work, GPtrArray *inputs);

/* `work` holds those files, the archive and the script. The module appears there. */
bool recipe_replay(GVariant *recipe, const struct release *release, const char *work,
		   GString *output, GError **error);
