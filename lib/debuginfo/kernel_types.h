/* Finds the description of a kernel's types. No debug package is needed. */
#pragma once

#include "lib/debuginfo/ctype.h"
#include "lib/release/release.h"

struct ctype_source *kernel_types_open(struct arena *arena, const struct release *release,
				       GError **error);
