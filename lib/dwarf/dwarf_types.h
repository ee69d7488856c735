/* SPDX-License-Identifier: GPL-2.0-or-later */
/* C types from DWARF. */
#pragma once

#include "lib/dwarf/die.h"

/* The binary must have DWARF. */
struct ctype_source *dwarf_types_of(struct binary *binary);

/* The type that a variable, a member or a function's result has, and how the source spells it. */
struct ctype *dwarf_type_of(struct binary *binary, Dwarf_Die *entry);
const char *dwarf_spell_type_of(struct arena *arena, Dwarf_Die *entry);

/*
 * Finds a type by its C name: in the binary's BTF, and then in its DWARF. If there is none, returns
 * NULL and offers the names that there are to `suggestion`, which may be NULL.
 */
struct ctype *binary_find_type(struct binary *binary, const char *name,
			       struct suggestion *suggestion);
