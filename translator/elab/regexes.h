/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Compiles the pattern of each =~ and !~, and reports those that are invalid. */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

void compile_regexes(struct compilation *compilation, struct program *program);
