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
#define KBUILD_PARTS "parts" /* the folder for the runtime's objects */
#define KBUILD_FEATURES "kernel_features.h"
/* An empty header, in whose place gcc takes the precompiled ones. */
#define KBUILD_FIRST_HEADER "empty.h"
/* Holds a folder for each processor, which has the name that its struct arch has. */
#define KBUILD_PORTS "runtime/kernel/arch/"
#define KBUILD_COMPAT "runtime/kernel/compat/"
#define KBUILD_STAND_IN KBUILD_COMPAT "stand_in"
/* Ends a Kbuild file that has listed objects of the runtime. */
#define KBUILD_RULES "module := " KBUILD_MODULE "\ninclude $(src)/" KBUILD_COMPAT "runtime.mk\n"

/* The kind of the runtime's cache entries, and what a process that has claimed one is doing. */
#define KBUILD_CACHE "runtime"
#define KBUILD_TASK "building the runtime"

/*
 * Runs make in `work`, to build KBUILD_MODULE.ko from KBUILD_SCRIPT.c and what `rules` adds to the
 * Kbuild file. `settings` are more arguments for make, or NULL. `most_memory` is as in struct
 * spawn.
 */
bool kbuild_run(struct release *release, const char *work, const char *rules,
		const GPtrArray *settings, uint64_t most_memory, GString *output, GError **error);

/* An entry of KBUILD_CACHE is one GVariant. Loading returns NULL if it is missing or damaged. */
GVariant *kbuild_load_entry(const char *path, const char *type);
bool kbuild_store_entry(const char *path, GVariant *entry, GError **error);

/*
 * The environment for the build tools. Of the user's own it has only PATH, since the cache's key
 * does not cover the environment.
 */
GStrv kbuild_environment(const struct release *release, const char *work);
