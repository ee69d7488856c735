/* SPDX-License-Identifier: GPL-2.0-or-later */
/* spile-run --from, which takes one capture or any number of saved profiles. */
#pragma once

#include "lib/cli/run_options.h"

/* Tells the two kinds apart by their contents, and replays the one or converts the others. */
bool saved_runs_present(const struct run_options *options, const GPtrArray *paths, GError **error);
