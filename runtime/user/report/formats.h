/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One file for each. A format that holds one profile is given it, and any other is given NULL. */
#pragma once

#include "runtime/user/report/profiles.h"

#include <stdio.h>

/* A report can be far larger than its profile, so none is held in memory. The caller checks the
 * stream for errors. */
typedef bool report_writer(FILE *out, const struct profiles *profiles,
			   const struct profile *profile, GError **error);

report_writer write_folded, write_flame_graph, write_pprof, write_trace_events, write_page;

/* Adds what the file holds. The error's text reads on from its name. */
bool read_pprof(struct profiles *profiles, GBytes *compressed, GError **error);

/* In quotes, and safe inside an HTML script too. */
void write_json_text(FILE *out, const char *text);
