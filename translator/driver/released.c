// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/driver/released.h"

#include "lib/base/files.h"
#include "lib/cli/install.h"
#include "translator/syntax/printer.h"

#include <string.h>

/* A line is a kind, a name and any variables. The table goes from "KIND NAME" to a string_list. */
static void add_line(struct compilation *compilation, char *line)
{
	string_list *variables = ARENA_NEW(compilation->arena, string_list);
	char *rest = strchr(line, ' ');

	if (line[0] == '#' || !rest)
		return;
	rest++;
	strsep(&rest, " ");
	while (rest)
		LIST_APPEND(compilation->arena, *variables, strsep(&rest, " "));
	g_hash_table_insert(compilation->released_names, line, variables);
}

static void read_names(struct compilation *compilation)
{
	g_autofree char *path = install_data_path("tapset/released-names.txt");
	g_autoptr(GError) error = NULL;
	g_autoptr(GBytes) contents = file_read(path, &error);

	compilation->released_names = g_hash_table_new(g_str_hash, g_str_equal);
	if (!contents) {
		semantic_error(compilation, (struct location){ 0 }, "%s", error->message)->hint =
			"install Spile again";
		return;
	}
	for (char *rest = arena_strndup(compilation->arena, g_bytes_get_data(contents, NULL) ?: "",
					g_bytes_get_size(contents));
	     rest;)
		add_line(compilation, strsep(&rest, "\n"));
}

static const string_list *find(struct compilation *compilation, const char *kind, const char *name)
{
	g_autofree char *key = g_strconcat(kind, " ", name, NULL);

	if (!compilation->released_names)
		read_names(compilation);
	return g_hash_table_lookup(compilation->released_names, key);
}

bool macro_is_released(struct compilation *compilation, const char *name)
{
	return find(compilation, "macro", name);
}

bool function_is_released(struct compilation *compilation, const struct function *function)
{
	g_autofree char *name =
		g_strdup_printf("%s/%u", function->name, function->parameters.count);

	return find(compilation, "function", name);
}

/* There is an argv_N for each argument, so the list cannot name them all. */
bool global_is_released(struct compilation *compilation, const char *name)
{
	return g_str_has_prefix(name, "argv_") || find(compilation, "global", name);
}

const string_list *released_variables(struct compilation *compilation,
				      const struct probe_point *name)
{
	g_autofree char *bare = point_name_without_arguments(name);
	const bool is_synonym =
		g_str_has_prefix(bare, "nd_syscall.") || g_str_has_prefix(bare, "tp_syscall.");

	return find(compilation, "probe", is_synonym ? strstr(bare, "syscall.") : bare);
}

bool point_is_released(struct compilation *compilation, const struct probe_point *name)
{
	return released_variables(compilation, name);
}
