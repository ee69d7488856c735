/* SPDX-License-Identifier: GPL-2.0-or-later */
/* C types from DWARF. */
#pragma once

#include "lib/dwarf/die.h"

/* The types in the binary's DWARF, which it must have. They last as long as its set. */
struct ctype_source *dwarf_types_of(struct binary *binary);

/* The DW_AT_type of a variable, a member or a function, and how the source spells that type. */
struct ctype *dwarf_type_of(struct binary *binary, Dwarf_Die *die);
const char *dwarf_spell_type_of(struct arena *arena, Dwarf_Die *die);
/* The type that a DIE itself describes. */
struct ctype *dwarf_type_at(struct binary *binary, Dwarf_Die *type);
/* Reads a child of a DW_TAG_enumeration_type. Returns false if it has no value that fits. */
bool dwarf_enumerator_value(Dwarf_Die *enumeration, Dwarf_Die *child, int64_t *value);

/*
 * Finds a type by its C name: in the binary's BTF, and then in its DWARF. If there is none, returns
 * NULL and offers the names that there are to `suggestion`, which may be NULL.
 */
struct ctype *binary_find_type(struct binary *binary, const char *name,
			       struct suggestion *suggestion);
