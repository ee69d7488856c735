/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files that --report names. */
#pragma once

#include "lib/cli/run_options.h"
#include "runtime/user/report/profiles.h"

/* Checks, before the run, that each report could be written. */
bool reports_check(const struct run_options *options, GError **error);
/* Whether any of the reports' paths has that format. */
bool reports_include(const GPtrArray *paths, enum report_format format);
/* The report's path with the profile's name before its ending. To be freed. */
char *report_path_for_profile(const char *path, const char *profile);
/* Checks that profiles from an untrusted file are fit to be written. The error's text reads on from
 * that file's name. */
bool reports_check_sizes(const struct run_options *options, const struct profiles *profiles,
			 GError **error);
/* Writes each report. One that fails does not keep the others from being written. */
bool reports_write(const struct run_options *options, struct profiles *profiles, GError **error);
/* Writes the reports from a saved profile, in pprof's format. `label` names the saved profile in
 * errors. */
bool reports_convert(const struct run_options *options, GBytes *saved, const char *label,
		     GError **error);
/* As reports_convert(), from the sum of the saved profiles at those paths. */
bool reports_merge(const struct run_options *options, const GPtrArray *paths, GError **error);
