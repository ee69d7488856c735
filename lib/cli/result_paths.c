// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/cli/result_paths.h"

#include "lib/base/failure.h"

#include <string.h>
#include <sys/stat.h>

/* A device, such as /dev/null, may be named any number of times. */
static bool exist_as_one(const char *left, const char *right)
{
	struct stat a, b;

	return !stat(left, &a) && !stat(right, &b) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino && !S_ISCHR(a.st_mode);
}

static bool are_one_file(const char *left, const char *right)
{
	if (g_file_test(left, G_FILE_TEST_EXISTS))
		return exist_as_one(left, right);

	g_autofree char *left_name = g_path_get_basename(left);
	g_autofree char *right_name = g_path_get_basename(right);
	g_autofree char *left_folder = g_path_get_dirname(left);
	g_autofree char *right_folder = g_path_get_dirname(right);

	return !strcmp(left_name, right_name) && exist_as_one(left_folder, right_folder);
}

static bool check_pair(const char *option, const char *path, const char *other_option,
		       const char *other_path, GError **error)
{
	return !path || !other_path || !are_one_file(path, other_path) ||
	       fail(error, "%s and %s both name the file %s", option, other_option, path);
}

bool result_paths_check_reports(const GPtrArray *reports, const char *input, GError **error)
{
	for (guint i = 0; i < reports->len; i++)
		if (exist_as_one(input, reports->pdata[i]))
			return fail(error, "--report would overwrite %s, which is to be read",
				    input);
	return true;
}

bool result_paths_check(const struct run_options *options, const char *source, GError **error)
{
	const char *option = source ? "--from" : "--record";
	const char *capture = source ?: options->record_path;

	if (capture && !options->output_path && exist_as_one(capture, "/proc/self/fd/1"))
		return fail(
			error,
			"%s names %s, which is where the script's output goes; give that a file with -o",
			option, capture);
	for (guint i = 0; i < options->reports->len; i++)
		if (!check_pair(option, capture, "--report", options->reports->pdata[i], error) ||
		    !check_pair("-o", options->output_path, "--report", options->reports->pdata[i],
				error))
			return false;
	return check_pair(option, capture, "-o", options->output_path, error);
}
