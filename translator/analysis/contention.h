/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells the user which globals make CPUs wait for each other, and why. */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

/* Reports a note for each such global, at the use that is most to blame. It needs plan_locks(). */
void explain_contention(struct compilation *compilation, const struct program *program);
