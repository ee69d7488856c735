/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The runtime, built with kbuild once for each kernel and kept in the cache. */
#pragma once

#include "lib/kernel/release.h"

/* What its build found out, beside the files. */
struct built_runtime {
	GVariant *recipe; /* see recipe.h */
	GVariant *broken_parts; /* see parts.h */
	GStrv imports; /* the kernel's symbols that the recipe's module is ready to use */
};

/* A digest of all that the runtime is built from. */
char *runtime_key(const struct release *release);

/* Puts the built runtime in `work`, building it first if need be. */
bool runtime_unpack(struct release *release, const char *key, const char *work,
		    struct built_runtime *runtime, GError **error);
void built_runtime_deinit(struct built_runtime *runtime);
