/* One file for each. A format that holds one profile is given it, and any other is given NULL. */
#pragma once

#include "runtime/user/report/profiles.h"

typedef bool report_writer(GString *out, const struct profiles *profiles,
			   const struct profile *profile, GError **error);

report_writer write_folded, write_flame_graph, write_pprof, write_trace_events, write_page;

/* Adds what the file holds. The error's text reads on from its name. */
bool read_pprof(struct profiles *profiles, GBytes *compressed, GError **error);

/* In quotes, and safe inside an HTML script too. */
void append_json_text(GString *out, const char *text);
