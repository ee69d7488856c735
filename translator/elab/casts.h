/* Turns each @cast, with the members and indexes after it, into loads at numeric offsets. What
 * cannot be found becomes unresolved. */
#pragma once

#include "translator/compilation.h"
#include "translator/program.h"

void lower_casts(struct compilation *compilation, struct program *program);
void lower_casts_in(struct compilation *compilation, struct expr **slot);
