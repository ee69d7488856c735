// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/packages.h"

#include "lib/base/failure.h"
#include "lib/base/spawn.h"

#include <string.h>

enum {
	MOST_LISTED = 30,
	/* For all the questions together, so that the hints delay the exit by under a second. */
	PATIENCE_MICROSECONDS = 900000,
};

struct inquiry {
	int64_t deadline;
	bool is_late; /* a question went unanswered, so a file with no answer may have a package */
};

static bool ask(struct inquiry *inquiry, const char *const *argv, GString *output)
{
	if (inquiry->is_late)
		return false;
	if (spawn_and_wait(&(struct spawn){ .argv = argv, .deadline = inquiry->deadline }, output,
			   NULL))
		return true;
	inquiry->is_late = g_get_monotonic_time() >= inquiry->deadline;
	return false;
}

/* dpkg knows many files by the paths that they had before /usr took in /bin and /lib. */
static const char *old_path(const char *path)
{
	return g_str_has_prefix(path, "/usr/") ? path + strlen("/usr") : path;
}

/* No package manager is waited for over a program that the user has built. */
static bool may_be_packaged(struct unnamed_file file)
{
	return g_regex_match_simple("^/(usr|opt|s?bin|lib[^/]*)/", file.path, G_REGEX_RAW, 0);
}

/* Gives dpkg's lines, "package[:architecture]: path". dpkg looks only in its own lists, and never
 * at the file. A path with wildcards is left out, since dpkg would take it for a pattern. */
static GString *ask_dpkg(struct inquiry *inquiry, unnamed_list files)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	GString *output = g_string_new("\n");

	g_strv_builder_add(builder, "dpkg-query");
	g_strv_builder_add(builder, "--search");
	LIST_FOR_EACH(file, files) {
		const char *path = file.path;

		if (may_be_packaged(file) && !strpbrk(path, "*?[\\")) {
			g_strv_builder_add(builder, path);
			g_strv_builder_add(builder, old_path(path));
		}
	}

	g_auto(GStrv) argv = g_strv_builder_end(builder);

	if (g_strv_length(argv) > 2)
		ask(inquiry, (const char *const *)argv, output);
	return output;
}

static char *debian_package(const GString *answers, const char *path)
{
	g_autofree char *escaped = g_regex_escape_string(old_path(path), -1);
	g_autofree char *pattern = g_strdup_printf("^([a-z0-9+.-]+)(:\\w+)?: (/usr)?%s$", escaped);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *owner = regex && g_regex_match(regex, answers->str, 0, &match) ?
					 g_match_info_fetch(match, 1) :
					 NULL;

	return owner ? g_strconcat(owner, !strcmp(owner, "libc6") ? "-dbg" : "-dbgsym", NULL) :
		       NULL;
}

/* rpm follows the path, as root, so this is only for the system's own files. */
static char *rpm_package(struct inquiry *inquiry, const char *path)
{
	const char *const argv[] = { "rpm", "--query", "--queryformat", "%{NAME}", "--file",
				     path,  NULL };
	g_autoptr(GString) output = g_string_new(NULL);

	return ask(inquiry, argv, output) ? g_strconcat(output->str, "-debuginfo", NULL) : NULL;
}

static char *advice_for(struct inquiry *inquiry, const GString *answers, struct unnamed_file file)
{
	g_autofree char *package = debian_package(answers, file.path) ?:
					   (file.is_system_file && may_be_packaged(file) ?
						    rpm_package(inquiry, file.path) :
						    NULL);

	if (package)
		return g_strconcat("install ", package, NULL);
	return g_strdup(inquiry->is_late && may_be_packaged(file) ?
				"install its package's debug symbols, or build it with -g" :
				"build it with -g, and do not strip it");
}

void note_missing_debuginfo(unnamed_list files)
{
	const uint32_t count = files.count;

	if (!count)
		return;
	files.count = MIN(count, MOST_LISTED);

	struct inquiry inquiry = { .deadline = g_get_monotonic_time() + PATIENCE_MICROSECONDS };
	g_autoptr(GString) answers = ask_dpkg(&inquiry, files);
	g_autoptr(GString) lines = g_string_new(NULL);

	LIST_FOR_EACH(file, files) {
		g_autofree char *advice = advice_for(&inquiry, answers, file);

		g_string_append_printf(lines, "\n  %s: %s", file.path, advice);
	}
	if (count > files.count)
		g_string_append_printf(lines, "\n  and %u more", count - files.count);
	notice("some frames have no names, for want of debuginfo; set DEBUGINFOD_URLS, or:%s",
	       lines->str);
}
