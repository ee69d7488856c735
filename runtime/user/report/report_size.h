/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How large a report would be, without writing it. */
#pragma once

#include "lib/cli/run_options.h"
#include "runtime/user/report/profiles.h"

/* Whether the report would take more than `most` bytes. Counts only what the format repeats, since
 * the rest is no larger than the profile. */
bool report_exceeds(enum report_format format, const struct profiles *profiles, uint64_t most);
