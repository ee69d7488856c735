/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decides which globals need a lock, and which handlers take which. */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

/* Sets each global's `needs_lock` and each handler's `locks`. It needs types and effects. */
void plan_locks(struct compilation *compilation, struct program *program);
