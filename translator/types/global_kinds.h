/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds which globals are arrays and which hold aggregates, and checks that every use agrees. */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

/* May be run again after code is added. Returns false if it found a mistake. */
bool find_shapes(struct compilation *compilation, struct program *program);
