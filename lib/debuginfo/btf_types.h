/* Fills the type model from BTF. */
#pragma once

#include "lib/debuginfo/ctype.h"

/* Returns NULL if `raw` is not BTF. The types live in `arena`. */
struct ctype_source *btf_types_create(struct arena *arena, GBytes *raw);
