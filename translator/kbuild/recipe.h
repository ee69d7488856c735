/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The fast link: builds a module without make, by replaying the commands that kbuild ran.
 *
 * Only kbuild knows how a module must be compiled and linked for a given kernel, but make takes
 * longer to start than a script takes to compile. So kbuild runs once for each kernel, on an empty
 * script and a stand-in for the runtime's parts (configuration.h). It leaves each command line in a
 * .cmd file, and the recipe is those commands, in the steps of enum recipe_step.
 *
 * Most scripts take only three steps: compile, link and finish. modpost makes an object that holds
 * the module's name and the checksum of each import, and one such object serves many scripts. That
 * is sound as long as these hold:
 *
 * - The object has a checksum for each of the module's imports, and may have more. runtime.c keeps
 *   their list with it, and runs modpost again for a script that has another.
 * - Every module is linked under the one name KBUILD_MODULE, and is renamed afterwards.
 * - The kernel is that of the recording. The recipe is cached under a key that covers the kernel.
 *
 * A command is a list of words, and no shell ever sees it. The temporary folder, Spile's data
 * folder and the part's name are recorded as placeholders. If a command would need a shell, or is
 * not recognised, the recipe is empty and make does all the work.
 */
#pragma once

#include "lib/base/spawn.h"
#include "lib/kernel/release.h"

/* Each compile, or else the link, ends with objtool if the kernel uses it. */
enum recipe_step {
	/* Compiles script.c. The flags that name the kernel's headers are dropped, as it has none.
	 */
	RECIPE_COMPILE_SCRIPT,
	RECIPE_COMPILE_PART, /* leaves the object beside its staged source */
	RECIPE_LINK, /* links what the file RECIPE_LINK_ARGUMENTS lists into one object */
	RECIPE_MODPOST, /* writes C for that object, which compiles as a part to RECIPE_CHECKSUMS */
	RECIPE_FINISH, /* links those two into the .ko */
	RECIPE_STEP_COUNT
};

#define RECIPE_LINK_ARGUMENTS "link.arguments"
#define RECIPE_CHECKSUMS KBUILD_MODULE ".mod.o"

/*
 * A recipe is a GVariant of two members. The first is whether the commands run in the module's
 * folder, as they do from kernel commit 13b25489b6f8 on, and not in the kernel's. The second is the
 * commands of each step.
 */
#define RECIPE_TYPE "(baaas)"

/*
 * Makes the recipe from the stand-in's build in `work`. Appends to `inputs` the names of the files
 * there that a replay needs.
 */
GVariant *recipe_record(const char *work, GPtrArray *inputs);

/* False if kbuild's commands were not understood. */
bool recipe_is_usable(GVariant *recipe);
/* The program with which a usable recipe compiles, to be freed. */
char *recipe_compiler(GVariant *recipe);

/* The replay of one step. Several can be under way at once. */
struct replay {
	GVariant *recipe;
	const struct release *release;
	const char *work; /* holds the recipe's inputs, and gets the results */
	enum recipe_step step;
	const char *part; /* for RECIPE_COMPILE_PART: the name of its source */
	GString *output; /* of the tools */
	/* The rest starts as zeros. */
	size_t commands_started;
	struct child running; /* its pid is 0 between commands, and after the last */
};

/* Waits for the command that is running, if one is, and starts the next, if there is one. */
bool replay_advance(struct replay *replay, GError **error);
/* Runs the whole step. */
bool replay_run(struct replay *replay, GError **error);
