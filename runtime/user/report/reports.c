// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/report/reports.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/cli/memory_limit.h"
#include "runtime/user/report/formats.h"
#include "runtime/user/report/grouping.h"
#include "runtime/user/report/report_size.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
	LARGEST_REPORT_GB = 4,
	MOST_PROFILES = 1 << 17, /* each may get a file of its own */
};

static const struct {
	report_writer *write;
	bool holds_one_profile;
} formats[REPORT_FORMATS] = {
	[REPORT_FOLDED] = { write_folded, true },
	[REPORT_SVG] = { write_flame_graph, true },
	[REPORT_PPROF] = { write_pprof, false },
	[REPORT_TRACE_EVENTS] = { write_trace_events, false },
	[REPORT_HTML] = { write_page, false },
};

bool reports_check(const struct run_options *options, GError **error)
{
	for (guint i = 0; i < options->reports->len; i++) {
		const char *path = options->reports->pdata[i];
		g_autofree char *folder = g_path_get_dirname(path);
		const bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);

		errno = EISDIR;
		if (is_folder || access(folder, W_OK | X_OK))
			return fail_errno(error, "cannot write the report %s", path);
	}
	return true;
}

bool reports_include(const GPtrArray *paths, enum report_format format)
{
	for (guint i = 0; i < paths->len; i++)
		if (report_format_of(paths->pdata[i]) == format)
			return true;
	return false;
}

struct report {
	enum report_format format;
	const struct profiles *profiles;
	const struct profile *profile;
};

static bool write_contents(FILE *out, const void *data, GError **error)
{
	const struct report *report = data;

	return formats[report->format].write(out, report->profiles, report->profile, error);
}

static bool write_one(const char *path, enum report_format format, struct profiles *profiles,
		      const struct profile *profile)
{
	g_autoptr(GError) error = NULL;

	if (formats[format].holds_one_profile)
		profile = profile_grouped(profiles, profile);
	if (result_replace(path, write_contents, &(struct report){ format, profiles, profile },
			   &error))
		return true;
	notice("%s", error->message);
	return false;
}

char *report_path_for_profile(const char *path, const char *profile)
{
	const char *ending = report_endings[report_format_of(path)];
	g_autofree char *name =
		g_strcanon(g_strdup(profile), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-", '_');

	return g_strdup_printf("%.*s.%s%s", (int)(strlen(path) - strlen(ending)), path, name,
			       ending);
}

/* Where a format holds one profile, each further profile gets a file of its own. */
static bool write_report(const char *path, struct profiles *profiles)
{
	const enum report_format format = report_format_of(path);
	bool ok = write_one(path, format, profiles, profiles->all.items[0]);

	for (uint32_t i = 1; formats[format].holds_one_profile && i < profiles->all.count; i++) {
		const struct profile *profile = profiles->all.items[i];
		g_autofree char *other = report_path_for_profile(path, profile->name);

		notice("the profile '%s' goes to %s", profile->name, other);
		ok &= write_one(other, format, profiles, profile);
	}
	return ok;
}

bool reports_write(const struct run_options *options, struct profiles *profiles, GError **error)
{
	bool ok = true;

	if (!profiles->all.count)
		profiles_find(profiles, "nothing");
	for (guint i = 0; i < options->reports->len; i++)
		ok &= write_report(options->reports->pdata[i], profiles);
	return ok || fail(error, "not every report was written");
}

/* A small file can repeat a long name without end. A run's own reports are never refused, since its
 * results would be lost. */
bool reports_check_sizes(const struct run_options *options, const struct profiles *profiles,
			 GError **error)
{
	const uint64_t most = memory_limit_scale(LARGEST_REPORT_GB);

	if (!options->reports->len)
		return true;
	if (profiles->all.count > MOST_PROFILES)
		return fail(error, "is too large: a report may have %d profiles", MOST_PROFILES);
	LIST_FOR_EACH(path, profiles->paths)
		if (path->locations.count > DEEPEST_PATH + 1)
			return fail(error, "is too large: a stack may have %d frames",
				    DEEPEST_PATH);
	for (guint i = 0; i < options->reports->len; i++)
		if (report_exceeds(report_format_of(options->reports->pdata[i]), profiles,
				   most << 30))
			return fail(error,
				    "is too large for %s: a report may repeat %" PRIu64
				    " GB of names and numbers; " MEMORY_LIMIT_HINT,
				    (const char *)options->reports->pdata[i], most);
	return true;
}

/* Profiles of one name are summed, which makes sense only if they count the same thing. */
static bool check_units(const struct profiles *profiles, const GPtrArray *earlier_units,
			GError **error)
{
	for (guint i = 0; i < earlier_units->len; i++) {
		const struct profile *profile = profiles->all.items[i];

		if (strcmp(profile->unit, earlier_units->pdata[i]) != 0)
			return fail(error,
				    "has the profile '%s' in %s, but an earlier file has it in %s",
				    profile->name, profile->unit,
				    (const char *)earlier_units->pdata[i]);
	}
	return true;
}

static bool add_saved(const struct run_options *options, struct profiles *profiles, GBytes *saved,
		      const char *label, GError **error)
{
	g_autoptr(GPtrArray) units = g_ptr_array_new();

	LIST_FOR_EACH(profile, profiles->all)
		g_ptr_array_add(units, (char *)profile->unit);
	if (read_pprof(profiles, saved, error) && check_units(profiles, units, error) &&
	    reports_check_sizes(options, profiles, error))
		return true;
	g_prefix_error(error, "%s ", label);
	return false;
}

bool reports_convert(const struct run_options *options, GBytes *saved, const char *label,
		     GError **error)
{
	struct profiles *profiles = profiles_create();
	const bool ok = memory_limit_check(error) &&
			add_saved(options, profiles, saved, label, error) &&
			reports_write(options, profiles, error);

	profiles_destroy(profiles);
	return ok;
}

bool reports_merge(const struct run_options *options, const GPtrArray *paths, GError **error)
{
	struct profiles *profiles = profiles_create();
	bool ok = memory_limit_check(error);

	for (guint i = 0; ok && i < paths->len; i++) {
		g_autoptr(GBytes) saved = file_read(paths->pdata[i], error);

		ok = saved && add_saved(options, profiles, saved, paths->pdata[i], error);
	}
	ok = ok && reports_write(options, profiles, error);
	profiles_destroy(profiles);
	return ok;
}
