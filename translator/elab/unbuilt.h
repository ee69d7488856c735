/* What SystemTap has and Spile does not yet, so that a script that uses it is told just that. */
#pragma once

#include "translator/compilation.h"
#include "translator/program.h"

/* `name` has its dots, and no arguments. */
bool point_is_unbuilt(const char *name);
bool function_is_unbuilt(const char *name);

/* Returns whether the program is free of it. */
bool refuse_unbuilt(struct compilation *compilation, struct program *program);
