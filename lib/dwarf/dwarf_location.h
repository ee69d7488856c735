/* SPDX-License-Identifier: GPL-2.0-or-later */
/* DWARF's location expressions, as formulas. */
#pragma once

#include "lib/dwarf/die.h"

/* Where in the code a variable is wanted. All but the binary is 0 for a global. */
struct viewpoint {
	struct binary *binary;
	uint64_t address;
	Dwarf_Die *function; /* the one whose frame it is */
	bool at_entry; /* of that function */
};

/* Sets the variable's pieces, or else its problem. */
void dwarf_locate(const struct viewpoint *viewpoint, Dwarf_Die *entry, struct c_variable *variable);

/* Whether the variable is where its location says only once the function's prologue has run. */
bool dwarf_needs_prologue(const struct arch *arch, Dwarf_Die *function, Dwarf_Die *entry);
