/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Removes assignments that nothing reads, and statements that do nothing. This is part of the
 * language: it comes before types are checked, and aliases that set many variables depend on it.
 */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

/* Leaves the program's effects and counts of uses up to date. */
void remove_dead_code(struct compilation *compilation, struct program *program);
