/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs the kernel's own build system on a folder. */
#pragma once

#include "lib/base/spawn.h"
#include "lib/kernel/release.h"

/* As long as a module's name can be, so that any other can be patched in over it. */
#define KBUILD_MODULE "spile_unnamed_module_whose_name_is_replaced_before_use_"
#define KBUILD_SCRIPT "script"
#define KBUILD_ARCHIVE "runtime.a"
#define KBUILD_FEATURES "kernel_features.h"

/* Puts the runtime's sources in `work`, and appends the paths of those to compile, if wanted. */
bool kbuild_stage_runtime(const char *work, GPtrArray *objects, GError **error);
/* Lists the runtime's files, relative to the data folder. */
GPtrArray *kbuild_list_runtime(void);

/*
 * Links KBUILD_MODULE.ko from KBUILD_SCRIPT.c and what `rules` adds. `settings` are more arguments
 * for make. `progress` gives the members of a spawn other than its command and its environment.
 * Both may be NULL.
 */
bool kbuild_run(struct release *release, const char *work, const char *rules,
		const GPtrArray *settings, const struct spawn *progress, GString *output,
		GError **error);

/* Nothing of the user's environment but PATH may change what is built: it is not in the cache's
 * key. */
GStrv kbuild_environment(const struct release *release, const char *work);
