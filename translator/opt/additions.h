/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the additions that a script has spelt as assignments. */
#pragma once

#include "translator/elab/program.h"

/*
 * Turns each statement `g = g + x` or `g = g - x`, where g is a global or one of its elements, into
 * `g += x` or `g -= x`, which needs a weaker lock. It needs types and effects.
 */
void recognise_additions(struct program *program);
