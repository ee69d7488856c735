/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Refuses a change to an array's elements inside a foreach over that array. */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

void check_iterations(struct compilation *compilation, struct program *program);
