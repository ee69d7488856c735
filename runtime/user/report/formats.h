/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The writers of the report formats, each in a file of its own, and the reader of
 * saved profiles. */
#pragma once

#include "runtime/user/report/profiles.h"

#include <stdio.h>

/* A report can be far larger than its profile, so none is held in memory. A format that holds one
 * profile writes `profile`, and any other ignores it. The caller checks `out` for errors. */
typedef bool report_writer(FILE *out, const struct profiles *profiles,
			   const struct profile *profile, GError **error);

report_writer write_folded, write_flame_graph, write_pprof, write_trace_events, write_page;

/* Adds what a .pb.gz file holds to the profiles. The error's text reads on from the file's name. */
bool read_pprof(struct profiles *profiles, GBytes *compressed, GError **error);

/* The page's script and style, and a comparison's JSON, know the kinds by these names. */
extern const char *const location_kind_names[LOCATION_KINDS];

/* Writes the names of a folded line, without its weight. */
void write_folded_path(FILE *out, const struct call_path *path);

/* Writes a JSON string, which is safe inside an HTML script element too. */
void write_json_text(FILE *out, const char *text);
/* Writes a JSON array of such strings. */
void write_json_texts(FILE *out, string_list texts);
