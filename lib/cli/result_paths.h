/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps two options from naming one file, of which one would then overwrite the other. */
#pragma once

#include "lib/cli/run_options.h"

/* Checks -o, --record and --report against each other, and against the capture that --from reads,
 * if `source` is not NULL. */
bool result_paths_check(const struct run_options *options, const char *source, GError **error);
/* Checks that no report is the file `input`. */
bool result_paths_check_reports(const GPtrArray *reports, const char *input, GError **error);
