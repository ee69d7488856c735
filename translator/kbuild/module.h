/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pass 4: generated C to a kernel module. */
#pragma once

#include "translator/emit/emit.h"

/* Sets `path` to the module's file: NAME.ko under -m, and else its place in the cache. */
GBytes *module_build(struct compilation *compilation, struct generated generated, char **path,
		     GError **error);
