/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What DWARF says of how a call passes its values. */
#pragma once

#include "lib/dwarf/die.h"

/* How a struct, a union or a class is passed, as far as its own declaration decides that. */
enum record_passing dwarf_record_passing(Dwarf_Die *record);
/* How much of C's calling convention the function's language follows. */
enum call_convention dwarf_call_convention(Dwarf_Die *function);
