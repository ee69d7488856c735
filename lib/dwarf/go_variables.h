/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where a Go function's parameters are at its entry, and its results after its return.
 *
 * Go has calling conventions of its own. Its DWARF lists results among the parameters, and gives no
 * place for a result or for a parameter that is not used.
 */
#pragma once

#include "lib/dwarf/code.h"

/*
 * Amends what DWARF said of a place, if that is an entry of a Go function. It sets the results, and
 * takes them out of the parameters.
 */
void go_place_variables(const struct code_place *place, struct code_variables *variables);
