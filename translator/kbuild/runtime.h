/* The runtime, built with kbuild once for each kernel and kept in the cache. */
#pragma once

#include "lib/release/release.h"

/* A digest of all that the runtime is built from. */
char *runtime_key(const struct release *release);

/* Puts the built runtime in `work`, building it first if need be. Returns its recipe. */
GVariant *runtime_unpack(struct release *release, const char *key, const char *work,
			 GError **error);
