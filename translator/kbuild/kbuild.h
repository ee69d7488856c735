/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs the kernel's own build system on a folder. */
#pragma once

#include "lib/base/spawn.h"
#include "lib/kernel/release.h"

/*
 * The name under which every module is built. It is as long as a name can be, so that any other
 * fits over it.
 */
#define KBUILD_MODULE "spile_unnamed_module_whose_name_is_replaced_before_use_"
#define KBUILD_SCRIPT "script"
#define KBUILD_ARCHIVE "runtime.a"
#define KBUILD_FEATURES "kernel_features.h"
/* Holds a folder for each processor, which has the name that its struct arch has. */
#define KBUILD_PORTS "runtime/kernel/arch/"

/*
 * Copies the runtime's sources into `work`. With `objects`, this is for the runtime's own build:
 * the stand-in becomes the script, and the path of each object to compile is appended.
 */
bool kbuild_stage_runtime(const char *work, GPtrArray *objects, GError **error);
/* Lists the runtime's files, relative to the data folder. */
GPtrArray *kbuild_list_runtime(void);

/*
 * Runs make in `work`, to build KBUILD_MODULE.ko from KBUILD_SCRIPT.c and what `rules` adds to the
 * Kbuild file. `settings` are more arguments for make. `progress` gives the members of a spawn
 * other than its command and its environment. Both may be NULL.
 */
bool kbuild_run(struct release *release, const char *work, const char *rules,
		const GPtrArray *settings, const struct spawn *progress, GString *output,
		GError **error);

/*
 * The environment for the build tools. Of the user's own it has only PATH, since the cache's key
 * does not cover the environment.
 */
GStrv kbuild_environment(const struct release *release, const char *work);
