/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Pass 4: generated C to a kernel module.
 *
 * The module comes from the cache if the same C was built for the same runtime before. Otherwise
 * the script is built in a temporary folder, by the fast link (recipe.h) or by make where that
 * cannot serve, with the parts of the runtime that it needs (runtime.h). The result is then named,
 * cached, and signed if need be.
 */
#pragma once

#include "translator/emit/emit.h"

/*
 * Returns the module. Sets `path` to its file: NAME.ko under -m, and otherwise its place in the
 * cache.
 */
GBytes *module_build(struct compilation *compilation, struct generated generated, char **path,
		     GError **error);
