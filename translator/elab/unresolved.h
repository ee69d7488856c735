/*
 * C data that cannot be found is a mistake only if the code that reads it survives: scripts guard
 * such code with @defined, and aliases set variables that a handler may never read.
 */
#pragma once

#include "translator/compilation.h"
#include "translator/program.h"

/* Replaces each @defined by 0 or 1. */
void decide_defined(struct compilation *compilation, struct program *program);

/* Reports what is left unresolved, or under --skip-badvars makes it 0. */
void report_unresolved(struct compilation *compilation, struct program *program);
