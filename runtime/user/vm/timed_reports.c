// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/vm/timed_reports.h"

#include "lib/base/failure.h"
#include "lib/cli/memory_limit.h"
#include "runtime/user/report/reports.h"
#include "runtime/user/timeline/critical_path.h"
#include "runtime/user/timeline/path_end.h"
#include "runtime/user/timeline/recording.h"

enum {
	/* The timeline of so much takes the rest of the memory. */
	LARGEST_CAPTURE_MB = 64
};

static GPtrArray *list_timed_reports(const struct job *job)
{
	const GPtrArray *all = job->options->reports;
	GPtrArray *timed = g_ptr_array_new();

	for (guint i = 0; job->metadata.stack_needs & SPILE_NEEDS_TIMELINE && i < all->len; i++) {
		const enum report_format format = report_format_of(all->pdata[i]);

		if (format == REPORT_HTML || format == REPORT_TRACE_EVENTS)
			g_ptr_array_add(timed, all->pdata[i]);
	}
	return timed;
}

bool timed_reports_are_wanted(const struct job *job)
{
	g_autoptr(GPtrArray) timed = list_timed_reports(job);

	return timed->len;
}

static bool is_too_large(const GString *capture)
{
	return capture->len >= memory_limit_scale(LARGEST_CAPTURE_MB) << 20;
}

void timed_reports_gather(GString *capture, const char *bytes, size_t size)
{
	if (!is_too_large(capture))
		g_string_append_len(capture, bytes, (gssize)size);
}

bool timed_reports_write(const struct job *job, const GString *capture, GError **error)
{
	if (is_too_large(capture)) {
		notice("warning: the reports have no timeline, since the run's capture is too large to hold; "
		       "save it with --record, and give that to spile-report");
		return true;
	}

	g_autoptr(GPtrArray) timed = list_timed_reports(job);
	g_autoptr(GBytes) file = g_bytes_new_static(capture->str, capture->len);
	struct recording *recording = recording_load_fresh(
		"the guest's capture", file, CRITICAL_PATH_TABLES | SCRIPTS_PROFILES, error);

	if (!recording) {
		g_prefix_error(error, "the reports have no timeline, since ");
		return false;
	}
	if (reports_include(timed, REPORT_HTML))
		path_find_if_possible(recording->timeline,
				      summary_fact(&recording->summary, STREAM_KEY_TARGET));
	timeline_profile_all(&recording->profiler);

	const bool ok = recording_write_reports(recording, timed, error);

	recording_destroy(recording);
	return ok;
}
