/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns what a script says of C data ($variables, @cast, @var, @entry) into loads, stores and calls
 * of the runtime, with the offsets as numbers.
 *
 * What cannot be found becomes unresolved. That is a mistake only if the code survives: scripts
 * guard such code with @defined, and aliases set variables that a handler may never read.
 */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

/*
 * Splits each handler whose sites would not read their $variables by the same code, and gives each
 * that reads any its own copies of the functions that do.
 */
void specialize_handlers(struct compilation *compilation, struct program *program);

/*
 * Replaces @defined by 0 or 1. Returns whether it left any for later: those that ask about a typed
 * pointer in a script's variable are decided only with `follow_pointers`.
 */
bool decide_defined(struct compilation *compilation, struct program *program, bool follow_pointers);

void lower_c_data(struct compilation *compilation, struct program *program);

/* Reports what is left unresolved, or under --skip-badvars makes it 0. */
void report_unresolved(struct compilation *compilation, struct program *program);
