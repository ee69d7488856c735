/* Pass 4: generated C to a kernel module. */
#pragma once

#include "translator/compilation.h"

/* Sets `path` to the module's file: NAME.ko under -m, and else its place in the cache. */
GBytes *module_build(const struct compilation *compilation, const GString *code, char **path,
		     GError **error);
