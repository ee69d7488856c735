/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decides which globals need a lock, and which handlers take which. */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

void plan_locks(struct compilation *compilation, struct program *program);
