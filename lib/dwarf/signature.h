/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The whole name of a C++ or Rust function, from its DIE or from that of an inlined copy.
 *
 * The mangled name says the most, but gcc records none for a function that other files cannot see,
 * and none has the typedefs that the source wrote. So a name can also be put together from the
 * DIEs.
 */
#pragma once

#include "lib/dwarf/die.h"

enum signature_style {
	SIGNATURE_HAS_PARAMETERS = 1 << 0,
	SIGNATURE_KEEPS_TYPEDEFS = 1 << 1,
	SIGNATURE_MARKS_INLINE = 1 << 2, /* an inline namespace is written "inline v1::" */
};

/* The DIE that declares the function, which all of its copies lead to. */
Dwarf_Die function_declaration(Dwarf_Die *function);
/* The mangled name that the DWARF records, or NULL. */
const char *function_linkage_name(Dwarf_Die *function);
/* The mangled symbol at an address that can be the function's, or NULL. */
const char *function_symbol_at(struct binary *binary, Dwarf_Die *function, uint64_t address);
/* The name with its scopes, to be freed. `style` is a set of enum signature_style. */
char *function_signature(Dwarf_Die *function, uint32_t style);
