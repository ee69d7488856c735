/* SPDX-License-Identifier: GPL-2.0-or-later */
/* C types, and functions' prototypes, from BTF. */
#pragma once

#include "lib/ctypes/variable.h"

/*
 * Parses raw BTF. A module's is split BTF, and `base` is then the kernel's; otherwise it is NULL.
 * Returns NULL if the data is invalid.
 */
struct ctype_source *btf_types_create(struct arena *arena, GBytes *raw, struct ctype_source *base);
/*
 * Parses the split BTF of a module that has a distilled base: a .BTF.base section, which has the
 * kernel's types by name alone. Their members are taken from `kernel`.
 */
struct ctype_source *btf_types_create_distilled(struct arena *arena, GBytes *raw, GBytes *raw_base,
						struct ctype_source *kernel);

/*
 * Gives a function's parameters and result their names and types, but no pieces. Returns false if
 * there is no such function, or if several of that name have different prototypes.
 */
bool btf_read_function(struct ctype_source *source, const char *name, c_variable_list *parameters,
		       struct c_variable *result);

/*
 * The enums that have an enumerator of this name. A module's own hide the kernel's. All the names
 * go to `suggestion`, which may be NULL.
 */
ctype_list btf_enumerations_with(struct ctype_source *source, const char *name,
				 struct suggestion *suggestion);
