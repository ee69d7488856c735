/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is said when a run has ended, from the stream's results. */
#pragma once

#include "runtime/user/output/sink.h"
#include "runtime/user/stream/metadata.h"
#include "runtime/user/stream/stream.h"

/* Start from zeros. */
struct summary {
	string_list facts; /* the entries of STREAM_RUN, made printable */
	bool has_times;
	LIST(struct spile_probe_times) times;
	LIST(struct spile_waits) waits;
	LIST(struct spile_probe_losses) losses;
	struct stream_end end;
	struct stream_dropped dropped;
	bool is_cut;
};

/* Keeps a result for later. Returns false for a record that is no valid result of this script. */
bool summary_take(struct summary *summary, struct arena *arena, const struct metadata *metadata,
		  const struct spile_record *record);
/* The value of a STREAM_KEY, or NULL. */
const char *summary_fact(const struct summary *summary, const char *key);

static inline bool fact_is_about_time(const char *entry)
{
	return g_str_has_prefix(entry, STREAM_KEY_DATE) ||
	       g_str_has_prefix(entry, STREAM_KEY_SECONDS);
}

/* Prints the report of -t, with its waits, if the stream had one. */
bool summary_print_times(const struct summary *summary, const struct metadata *metadata,
			 struct sink *sink, GError **error);
/* Warns on stderr of probes that could not be armed, of errors, and of every kind of loss. */
void summary_warn(const struct summary *summary, const struct metadata *metadata);
