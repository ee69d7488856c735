// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/cli/examples.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/cli/install.h"
#include "lib/base/suggest.h"

#include <stdio.h>
#include <string.h>

#define SUFFIX ".stp"

char *example_name(const char *path)
{
	const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;

	return g_strndup(file,
			 strlen(file) - (g_str_has_suffix(file, SUFFIX) ? strlen(SUFFIX) : 0));
}

GPtrArray *example_paths(void)
{
	g_autofree char *folder = install_data_path("examples");
	g_autoptr(GPtrArray) files = tree_list(folder);
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < files->len; i++)
		if (g_str_has_suffix(files->pdata[i], SUFFIX))
			g_ptr_array_add(paths, g_build_filename(folder, files->pdata[i], NULL));
	return paths;
}

char *example_find(const char *name, GError **error)
{
	g_autoptr(GPtrArray) paths = example_paths();
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *wanted = example_name(name);
	struct suggestion suggestion = { .wanted = wanted };

	for (guint i = 0; i < paths->len; i++) {
		g_ptr_array_add(names, example_name(paths->pdata[i]));
		if (!strcmp(names->pdata[i], wanted))
			return g_strdup(paths->pdata[i]);
		suggestion_offer(&suggestion, names->pdata[i]);
	}
	if (suggestion.count)
		fail(error, "there is no example '%s'; did you mean '%s'?", name,
		     suggestion.nearest[0]);
	else
		fail(error, "there is no example '%s'; '%s --examples' lists them", name,
		     g_get_prgname());
	return NULL;
}

/*
 * Returns the comment at the top of a script, without its '#' marks, its "#!" line or its SPDX
 * line. A line that is indented by three spaces after its mark goes on from the line before.
 */
static char *opening_comment(const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);
	GString *comment = g_string_new(NULL);

	for (char **line = lines; *line && **line == '#'; line++) {
		if (g_str_has_prefix(*line, "#!") || g_str_has_prefix(*line, "# SPDX-"))
			continue;
		if (comment->len && g_str_has_prefix(*line, "#   "))
			g_string_append_printf(g_string_truncate(comment, comment->len - 1),
					       " %s\n", *line + strlen("#   "));
		else
			g_string_append_printf(comment, "%s\n", *line + 1 + ((*line)[1] == ' '));
	}
	return g_string_free(comment, FALSE);
}

/* Prints the script's line. `heading` goes before it, and is then cleared. */
static void list_one(const char *path, const char **heading, bool *has_printed)
{
	g_autofree char *name = example_name(path);
	g_autofree char *text = file_read_trimmed(path);
	g_autofree char *comment = opening_comment(text);

	if (*heading)
		printf("%s%s\n", *has_printed ? "\n" : "", *heading);
	printf("  %-14s %.*s\n", name, (int)strcspn(comment, "\n"), comment);
	*heading = NULL;
	*has_printed = true;
}

static gboolean has_name(const void *path, const void *wanted)
{
	g_autofree char *name = example_name(path);

	return !strcmp(name, wanted);
}

void examples_list(void)
{
	g_autoptr(GPtrArray) unlisted = example_paths();
	g_autofree char *path = install_data_path("examples/questions.txt");
	g_autofree char *text = file_read_trimmed(path);
	const char *heading = NULL;
	bool has_printed = false;
	guint index;

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		if (!g_ascii_isspace(*line)) {
			heading = *line && *line != '#' ? line : heading;
			continue;
		}
		for (const char *name; (name = strsep(&line, " \t"));) {
			if (g_ptr_array_find_with_equal_func(unlisted, name, has_name, &index)) {
				list_one(unlisted->pdata[index], &heading, &has_printed);
				g_ptr_array_remove_index(unlisted, index);
			}
		}
	}
	heading = "Other scripts";
	for (guint i = 0; i < unlisted->len; i++)
		list_one(unlisted->pdata[i], &heading, &has_printed);
}

/* The groups of a match are a setting's name, its usual value and its comment. */
static GRegex *setting_pattern(void)
{
	return g_regex_new("^global (\\w+) = (.*?)\\s+# (.*)$", G_REGEX_MULTILINE, 0, NULL);
}

GPtrArray *example_settings(const char *path)
{
	g_autoptr(GRegex) setting = setting_pattern();
	g_autofree char *text = file_read_trimmed(path);
	g_autoptr(GMatchInfo) match = NULL;
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	for (g_regex_match(setting, text ?: "", 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL))
		g_ptr_array_add(names, g_match_info_fetch(match, 1));
	return names;
}

bool example_describe(const char *path, GError **error)
{
	g_autoptr(GRegex) setting = setting_pattern();
	g_autofree char *text = file_read_trimmed(path);
	g_autofree char *comment = opening_comment(text);
	g_autofree char *name = example_name(path);
	g_autoptr(GMatchInfo) match = NULL;

	if (!text)
		return fail(error, "cannot read %s", path);
	printf("Usage: %s --example %s [OPTIONS]\n\n%s\n", g_get_prgname(), name, comment);
	puts(g_regex_match(setting, text, 0, &match) ? "Settings, with their usual values:" :
						       "It has no settings.");
	for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
		g_auto(GStrv) parts = g_match_info_fetch_all(match);
		g_autofree char *option = g_strdup_printf("-G %s=%s", parts[1], parts[2]);

		printf("  %-24s %s\n", option, parts[3]);
	}
	return true;
}
