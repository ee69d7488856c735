/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The runtime, built with kbuild once for each kernel and kept in the cache. */
#pragma once

#include "lib/kernel/release.h"

/* What the runtime's build found out, which is cached with its files. */
struct built_runtime {
	GVariant *recipe; /* see recipe.h */
	GVariant *broken_parts; /* see parts.h */
	GStrv imports; /* the exports for which the stand-in's module has checksums */
};

/* A digest of all that the runtime is built from, to be freed. */
char *runtime_key(const struct release *release);

/*
 * Puts the built runtime in `work`, building it first if the cache lacks it. Call
 * built_runtime_deinit() whatever the result.
 */
bool runtime_unpack(struct release *release, const char *key, const char *work,
		    struct built_runtime *runtime, GError **error);
void built_runtime_deinit(struct built_runtime *runtime);
