/* Pass 3: the program as C that needs no kernel header. */
#pragma once

#include "translator/compilation.h"
#include "translator/program.h"

GString *emit_module(struct compilation *compilation, const struct program *program);
