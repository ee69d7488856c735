/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the type of every variable, function and expression, over the whole program. */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

/* Needs C data lowered and globals classified. It may be run again after code is added. */
void infer_types(struct compilation *compilation, struct program *program);
