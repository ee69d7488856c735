/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds enumerators, and enumerations, by name. Two files of one program may give one name two
 * meanings, so the search goes outwards from a place in the code, as the compiler's did: through
 * its blocks, its compilation unit, and only then the whole binary.
 */
#pragma once

#include "lib/ctypes/ctype.h"
#include "lib/dwarf/code.h"

/*
 * Finds the value of an enumerator in an open binary. A C++ name may have any of its namespaces,
 * classes and enumeration before it. `from` may be NULL. Returns false and leaves the error unset
 * if there is no such name, and sets it if the name has no one value. The names that there are go
 * to `suggestion`, which may be NULL.
 */
bool binary_find_enumerator(struct binary *binary, const struct code_place *from, const char *name,
			    struct suggestion *suggestion, int64_t *value, GError **error);

/* The enumeration of that name in the blocks or the unit of a place, or NULL. */
struct ctype *code_find_enumeration(const struct code_place *from, const char *name);
