/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds which globals are arrays, with how many keys, and which hold aggregates, with which
 * statistics. No declaration says so: the first use decides, and every other use must agree.
 */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

/* Returns false if it reported an error. It may be run again after code is added. */
bool classify_globals(struct compilation *compilation, struct program *program);
