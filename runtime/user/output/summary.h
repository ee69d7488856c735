/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is said when a run has ended. */
#pragma once

#include "runtime/user/session/loader.h"

/* Of errors, skipped hits and lost output, on stderr. */
void summary_warn(const struct spile_totals *totals);
/* Of the probes that could not be armed, or that missed hits, on stderr. */
void summary_warn_of_troubles(const struct loaded_module *module, const struct metadata *metadata);
/* The report of -t, if the module was built with it. */
bool summary_print_times(const struct loaded_module *module, const struct job *job, GError **error);
void summary_warn_of_unkept_stacks(const struct loaded_module *module);
