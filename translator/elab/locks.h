/* Decides which globals need a lock, and which handlers take which. */
#pragma once

#include "translator/compilation.h"
#include "translator/program.h"

void plan_locks(struct compilation *compilation, struct program *program);
