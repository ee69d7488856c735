/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Configures the runtime for a kernel, with one run of kbuild by runtime/kernel/compat/runtime.mk.
 * That finds the kernel's features, precompiles its headers and records the recipe. It compiles no
 * part of the runtime. The results are cached.
 */
#pragma once

#include "translator/kbuild/sources.h"

struct configuration {
	struct release *release;
	const struct runtime_sources *sources;
	const char *work; /* the folder in which a module is being built */
	/* configuration_unpack() sets the rest. */
	GVariant *recipe; /* see recipe.h */
	bool can_precompile;
	bool is_new; /* this process made it, and has told the user that it builds the runtime */
};

/*
 * Puts the features and the recipe's inputs in `work`, and configures first if the cache lacks
 * them. Call configuration_deinit() whatever the result.
 */
bool configuration_unpack(struct configuration *configuration, GError **error);
void configuration_deinit(struct configuration *configuration);

/*
 * Puts the precompiled headers in `work`, for a usable recipe. They are large, so the cache keeps
 * few. With `remake`, they are made again if they have gone. Without them, a compile is only
 * slower.
 */
bool configuration_unpack_headers(const struct configuration *configuration, bool remake,
				  GError **error);

/* Sets the error for a tool that failed while it built the runtime. Returns false. */
bool configuration_blame_tools(const struct release *release, const char *output,
			       const GError *cause, GError **error);
