/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The heaviest parts of a profile, for a terminal. */
#pragma once

#include "runtime/user/report/profiles.h"

/* Both append a heading and at most `count` entries. Functions go by their own weight first. */
void write_top_functions(GString *out, const struct profiles *profiles,
			 const struct profile *profile, int64_t count);
void write_top_stacks(GString *out, const struct profile *profile, int64_t count);
