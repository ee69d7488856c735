/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What @perf needs of the probes perf.*.counter. */
#pragma once

#include "translator/providers/provider.h"

/* Reports an error, and returns false, unless some counter has the string literal for its name. */
bool require_counter(struct compilation *compilation, const struct program *program,
		     const struct expr *name);
