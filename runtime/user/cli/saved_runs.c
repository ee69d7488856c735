// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/cli/saved_runs.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/cli/input_limits.h"
#include "lib/cli/memory_limit.h"
#include "lib/cli/result_paths.h"
#include "runtime/user/capture/reader.h"
#include "runtime/user/capture/renamer.h"
#include "runtime/user/cli/replay.h"
#include "runtime/user/report/reports.h"

#include <string.h>

static bool check_conversion(const struct run_options *options, GError **error)
{
	if (options->output_path)
		return fail(error,
			    "-o cannot go with --from of a saved profile, which has no output");
	if (!options->reports->len)
		return fail(error, "--from needs --report to say what to write");
	return reports_check(options, error);
}

/* A pipe can be read only once, so it is left to the reader of profiles. */
static bool check_not_capture(const char *path, GError **error)
{
	g_autoptr(GBytes) file =
		g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, NULL) : NULL;

	return !file || !capture_is_one(file) ||
	       fail(error,
		    "%s is a capture, which must be the only --from; to add its profiles to others, first save them with --report FILE.pb.gz",
		    path);
}

static bool merge(const struct run_options *options, const GPtrArray *paths, GError **error)
{
	for (guint i = 0; i < paths->len; i++)
		if (!check_not_capture(paths->pdata[i], error))
			return false;
	return check_conversion(options, error) && reports_merge(options, paths, error);
}

/* A file that is neither kind gets the error of the kind that its name suggests. */
static bool is_meant_as_profile(GBytes *file, const char *path)
{
	static const uint8_t gzip_magic[] = { 0x1f, 0x8b };
	const void *start = bytes_region(file, 0, sizeof(gzip_magic));

	return !capture_is_one(file) && (g_str_has_suffix(path, ".gz") ||
					 (start && !memcmp(start, gzip_magic, sizeof(gzip_magic))));
}

/* The renamer's helpers have limits of their own, so they are forked before these are imposed. */
static bool replay_capture(const struct run_options *options, GBytes *capture, const char *path,
			   GError **error)
{
	struct replay *replay = replay_create(options, path, error);

	if (!replay)
		return false;

	const struct stream_consumer shown = replay_consumer(replay);
	g_autoptr(renamer_owner) renamer = renamer_create(&shown, options->hide_warnings);
	const struct stream_consumer first = renamer_consumer(renamer);

	input_limits_impose(path, g_bytes_get_size(capture));
	return replay_present(replay, capture, &first, error);
}

bool saved_runs_present(const struct run_options *options, const GPtrArray *paths, GError **error)
{
	if (paths->len > 1)
		return merge(options, paths, error);

	const char *path = paths->pdata[0];
	g_autoptr(GBytes) file = file_read(path, error);

	if (!file)
		return false;
	if (is_meant_as_profile(file, path))
		return check_conversion(options, error) &&
		       reports_convert(options, file, path, error);
	if (!result_paths_check(options, path, error) || !memory_limit_check(error))
		return false;
	return replay_capture(options, file, path, error);
}
