/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decides which globals need a lock, and which handlers take which, and where. */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

/*
 * Sets each global's `sharing`, each handler's `lock_plans`, and the `lock_plan` and
 * `upgrade_point` of statements. It needs find_conflicts() and find_foreseeable_functions().
 */
void plan_locks(struct compilation *compilation, struct program *program);
