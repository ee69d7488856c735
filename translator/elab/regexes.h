/* Compiles the pattern of each =~ and !~. */
#pragma once

#include "translator/compilation.h"
#include "translator/program.h"

void compile_regexes(struct compilation *compilation, struct program *program);
