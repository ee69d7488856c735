/* Finds which globals are arrays and which hold aggregates, and checks that every use agrees. */
#pragma once

#include "translator/compilation.h"
#include "translator/program.h"

/* May be run again after code is added. Returns false if it found a mistake. */
bool find_shapes(struct compilation *compilation, struct program *program);
