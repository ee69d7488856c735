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

static GPtrArray *list_paths(void)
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
	g_autoptr(GPtrArray) paths = list_paths();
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

void examples_list(void)
{
	g_autoptr(GPtrArray) paths = list_paths();

	for (guint i = 0; i < paths->len; i++) {
		g_autofree char *name = example_name(paths->pdata[i]);
		g_autofree char *text = file_read_trimmed(paths->pdata[i]);
		g_autofree char *comment = opening_comment(text);

		printf("%-14s %.*s\n", name, (int)strcspn(comment, "\n"), comment);
	}
}

bool example_describe(const char *path, GError **error)
{
	g_autoptr(GRegex) setting =
		g_regex_new("^global (\\w+) = (.*?)\\s+# (.*)$", G_REGEX_MULTILINE, 0, NULL);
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
