/* SPDX-License-Identifier: GPL-2.0-or-later */
/* C types, and functions' prototypes, from BTF. */
#pragma once

#include "lib/ctypes/variable.h"

/* `base` is the kernel's, for a module's BTF. Returns NULL if the data is invalid. */
struct ctype_source *btf_types_create(struct arena *arena, GBytes *raw, struct ctype_source *base);
/* For a module whose base is its own .BTF.base section, which has the kernel's types by name alone.
 */
struct ctype_source *btf_types_create_on_outline(struct arena *arena, GBytes *raw,
						 GBytes *raw_outline, struct ctype_source *kernel);

/* Gives names and types, but no pieces. False too if several functions of that name differ. */
bool btf_read_function(struct ctype_source *source, const char *name, c_variable_list *parameters,
		       struct c_variable *result);
