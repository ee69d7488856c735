/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The fast link: builds a script's module without make, by replaying the commands that kbuild ran.
 *
 * Only kbuild knows how a module must be compiled and linked for a given kernel, but make takes
 * longer to start than a script takes to compile. So kbuild runs once for each kernel, on the
 * runtime and a stand-in script (runtime/kernel/stand_in.c). It leaves each command line in a .cmd
 * file, and the recipe is four of them:
 *
 * 1. Compile script.c. The flags that name the kernel's headers are dropped, as a script has none.
 * 2. Run objtool on script.o, where an older kbuild does that as a step of its own.
 * 3. Link script.o with the runtime into one object. The runtime's objects are replaced by their
 *    archive, so only the parts that the script uses are linked.
 * 4. Link that into the .ko, with the objects that kbuild made after modpost.
 *
 * modpost is not run again: the stand-in's .mod.o is used for every script. It holds the module's
 * name and the checksum of each import. That is sound as long as these hold:
 *
 * - The script imports nothing that the stand-in's module did not. Generated C calls only the
 *   runtime, and the stand-in has the whole runtime and what a compiler may call unasked, such as
 *   memcpy. module.c checks this after each link.
 * - Every module is linked under the one name KBUILD_MODULE, and is renamed afterwards.
 * - The kernel and the runtime are those of the recording. The recipe is cached with the runtime,
 *   under its key.
 *
 * A command is a list of words, and no shell ever sees it. The temporary folder and Spile's data
 * folder are recorded as placeholders. If a command would need a shell, or the compile or the link
 * is not recognised, the recipe is empty and module.c uses make.
 */
#pragma once

#include "lib/kernel/release.h"

/*
 * A recipe is a GVariant of two members. The first is whether the commands run in the module's
 * folder, as they do from kernel commit 13b25489b6f8 on, and not in the kernel's. The second is the
 * commands.
 */
#define RECIPE_TYPE "(baas)"

/*
 * Makes the recipe from the stand-in's build in `work`. Appends to `inputs` the names of the files
 * there that a replay needs.
 */
GVariant *recipe_record(const char *work, GPtrArray *inputs);

/* False if kbuild's commands were not understood. */
bool recipe_is_usable(GVariant *recipe);

/*
 * Runs the commands. `work` holds the recipe's inputs, the archive and the script, and the module
 * appears there.
 */
bool recipe_replay(GVariant *recipe, const struct release *release, const char *work,
		   GString *output, GError **error);
