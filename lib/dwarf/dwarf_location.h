/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns DWARF's location descriptions into the pieces and formulas of lib/ctypes/variable.h. */
#pragma once

#include "lib/dwarf/die.h"

/* The place in the code from which a variable is wanted. For a global, only `binary` is set. */
struct viewpoint {
	struct binary *binary;
	uint64_t address;
	Dwarf_Die *function; /* the out-of-line function whose frame the code runs in */
	bool at_entry; /* the address is that function's first instruction */
};

/* Sets the pieces of the variable that `die` describes, or else its problem. */
void dwarf_locate(const struct viewpoint *viewpoint, Dwarf_Die *die, struct c_variable *variable);

/* Whether the variable is where its location says only once the function's prologue has run. */
bool dwarf_needs_prologue(const struct arch *arch, Dwarf_Die *function, Dwarf_Die *die);
