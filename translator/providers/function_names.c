// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * function("WHERE:NAME"), which names functions as a user types them on a command line. It has no
 * sites of its own, and stands for points of the other providers. docs/probes.md lists the
 * spellings.
 */
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/spawn.h"
#include "lib/kernel/kernel.h"
#include "translator/elab/point_match.h"
#include "translator/providers/programs.h"

#include <fnmatch.h>
#include <string.h>

static void add_forms(struct form_table *table)
{
	form_table_add(table, "function(S)", NULL);
	form_table_add(table, "function(S).call", NULL);
	form_table_add(table, "function(S).return", NULL);
}

/* Making points ------------------------------------------------------------------------------ */

static struct probe_point *start_point(const struct site_request *request)
{
	struct probe_point *point = ARENA_NEW(request->arena, struct probe_point);

	point->at = request->point->at;
	return point;
}

/* `text` is the component's argument, or NULL. */
static void append(struct arena *arena, struct probe_point *point, const char *name,
		   const char *text)
{
	LIST_APPEND(arena, point->components,
		    ((struct point_component){
			    name, text ? expr_text(arena, EXPR_STRING, point->at, text) : NULL }));
}

/* Adds the point with the request's suffix. Only a function has a .call. */
static void add_point(const struct site_request *request, struct probe_point *point,
		      point_list *points)
{
	const char *last = point->components.items[point->components.count - 1].name;

	if (point_has(request->point, "return") && strcmp(last, "return") != 0)
		append(request->arena, point, "return", NULL);
	else if (point_has(request->point, "call") && !strcmp(last, "function"))
		append(request->arena, point, "call", NULL);
	LIST_APPEND(request->arena, *points, point);
}

/* Parses a whole probe point, such as process(7).function("f"). Returns NULL if it is not one. */
static struct probe_point *parse_point(const struct site_request *request, const char *text)
{
	g_autoptr(GRegex) component =
		g_regex_new("\\G([\\w*]+)(?:\\((?:\"([^\"]+)\"|(\\d{1,9}))\\))?(?:\\.(?=.)|$)",
			    G_REGEX_RAW, 0, NULL);
	struct probe_point *point = start_point(request);
	g_autoptr(GMatchInfo) match = NULL;
	struct arena *arena = request->arena;
	int end = 0;

	for (g_regex_match(component, text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_auto(GStrv) parts = g_match_info_fetch_all(match);
		const guint count = g_strv_length(parts);

		append(arena, point, arena_strdup(arena, parts[1]),
		       count == 3 ? arena_strdup(arena, parts[2]) : NULL);
		if (count == 4)
			point->components.items[point->components.count - 1].argument =
				expr_number(arena, point->at, g_ascii_strtoll(parts[3], NULL, 10));
		g_match_info_fetch_pos(match, 0, NULL, &end);
	}
	return end && !text[end] ? point : NULL;
}

/* Finding the binaries ----------------------------------------------------------------------- */

static bool has_function(const struct site_request *request, struct binary *binary,
			 const char *function)
{
	struct code_query query = { .skips_repeats = true,
				    .uses_symbols_only = binary->kind != BINARY_USER };

	return binary_open(binary, NULL) &&
	       code_query_parse(request->arena, function, &query, NULL) &&
	       code_find(binary, &query, NULL).count;
}

static void add_once(struct arena *arena, binary_list *binaries, struct binary *binary)
{
	LIST_FOR_EACH(known, *binaries)
		if (known == binary)
			return;
	if (binary)
		LIST_APPEND(arena, *binaries, binary);
}

static void add_modules(const struct site_request *request, const char *name, binary_list *binaries)
{
	const binary_list modules = kernel_find_modules(request->compilation->binaries, name, NULL);

	LIST_FOR_EACH(module, modules)
		add_once(request->arena, binaries, module);
}

/* A module's line in /proc/kallsyms is "ADDRESS TYPE NAME\t[MODULE]". */
static void add_loaded_modules(const struct site_request *request, const char *function,
			       binary_list *binaries)
{
	g_autofree char *symbols =
		request->compilation->release->running ? file_read_trimmed("/proc/kallsyms") : NULL;
	const char *last = "";

	for (char *rest = symbols, *line; (line = strsep(&rest, "\n"));) {
		const char *name = strrchr(strsep(&line, "\t"), ' ');
		const char *module = line ? g_strdelimit(line + 1, "]", '\0') : NULL;

		if (name && module && strcmp(module, last) != 0 &&
		    !fnmatch(function, name + 1, 0)) {
			add_modules(request, module, binaries);
			last = module;
		}
	}
}

/* The kernel, each loaded module with such a symbol, and the module that the name starts with. */
static binary_list list_kernel_binaries(const struct site_request *request, const char *function)
{
	const size_t start = strspn(function, "_"), length = strcspn(function + start, "_*?[/");
	binary_list binaries = { 0 };

	add_once(request->arena, &binaries, request->compilation->binaries->kernel);
	add_loaded_modules(request, function, &binaries);
	add_modules(request, arena_strndup(request->arena, function + start, length), &binaries);
	return binaries;
}

/* Adds the libraries that match in the process of -x, or in the program of -c. */
static void add_libraries_of_target(const struct site_request *request, const char *pattern,
				    binary_list *binaries)
{
	struct probe_point *point = start_point(request);
	struct site_request of_target = *request;

	append(request->arena, point, "process", NULL);
	append(request->arena, point, "library", pattern);
	of_target.point = point;

	const probed_file_list files = find_probed_files(&of_target, NULL);

	LIST_FOR_EACH(file, files)
		add_once(request->arena, binaries, file.binary);
}

/* Each line of the loader's cache is "\tNAME (KIND) => PATH". Other processors' files do not open.
 */
static void add_libraries_of_system(const struct site_request *request, const char *pattern,
				    binary_list *binaries)
{
	g_autoptr(GString) lines = g_string_new(NULL);

	spawn_and_wait(
		&(struct spawn){ .argv = (const char *const[]){ "/sbin/ldconfig", "-p", NULL } },
		lines, NULL);
	for (char *rest = lines->str, *line; (line = strsep(&rest, "\n"));) {
		const char *path = strchr(line, '/');
		struct binary *library = path && file_matches(pattern, path) ?
						 find_user_file(request->compilation, path, NULL) :
						 NULL;

		if (library && binary_open(library, NULL))
			add_once(request->arena, binaries, library);
	}
}

/* The modules, the libraries and the program that a short name, such as "c", may mean. */
static binary_list list_named_binaries(const struct site_request *request, const char *name)
{
	const char *pattern =
		arena_printf(request->arena, "%s%s%s*", g_str_has_prefix(name, "lib") ? "" : "lib",
			     name, strstr(name, ".so") ? "" : ".so");
	binary_list binaries = { 0 };

	add_libraries_of_target(request, pattern, &binaries);
	if (!binaries.count)
		add_libraries_of_system(request, pattern, &binaries);
	add_modules(request, name, &binaries);
	add_once(request->arena, &binaries, find_user_file(request->compilation, name, NULL));
	return binaries;
}

/* Choosing the points ------------------------------------------------------------------------ */

static void add_function(const struct site_request *request, const struct binary *binary,
			 const char *function, point_list *points)
{
	struct probe_point *point = start_point(request);

	if (binary->kind == BINARY_KERNEL)
		append(request->arena, point, "kernel", NULL);
	else
		append(request->arena, point, binary->kind == BINARY_USER ? "process" : "module",
		       binary->name);
	append(request->arena, point, "function", function);
	add_point(request, point, points);
}

/* If no binary has the function, the point in the first is left to say so. */
static point_list points_in(const struct site_request *request, binary_list binaries,
			    const char *function)
{
	point_list points = { 0 };

	LIST_FOR_EACH(binary, binaries)
		if (binaries.count > 1 && has_function(request, binary, function))
			add_function(request, binary, function, &points);
	if (!points.count)
		add_function(request, binaries.items[0], function, &points);
	return points;
}

/* A name that no part of the kernel has may be in the program of -c or -x. */
static point_list points_for_bare_name(const struct site_request *request, const char *function)
{
	const binary_list binaries = list_kernel_binaries(request, function);
	point_list points = { 0 };

	LIST_FOR_EACH(binary, binaries)
		if (has_function(request, binary, function))
			return points_in(request, binaries, function);

	struct binary *program = find_target_program(request->compilation, NULL);

	add_function(request,
		     program && has_function(request, program, function) ? program :
									   binaries.items[0],
		     function, &points);
	return points;
}

/* glibc 2.34 moved the functions of these libraries into libc, and left their files behind. */
static bool is_merged_into_libc(const char *name)
{
	return g_regex_match_simple("^(lib)?(pthread|dl|rt|util)$", name, G_REGEX_RAW, 0);
}

static point_list points_for_place(const struct site_request *request, const char *place,
				   const char *function, GError **error)
{
	point_list points = { 0 };

	if (strchr(place, '/')) {
		struct probe_point *point = start_point(request);

		append(request->arena, point,
		       g_regex_match_simple("\\.ko(\\.\\w+)?$", place, G_REGEX_RAW, 0) ? "module" :
											 "process",
		       place);
		append(request->arena, point, "function", function);
		add_point(request, point, &points);
		return points;
	}
	if (!strcmp(place, "kernel")) {
		add_function(request, request->compilation->binaries->kernel, function, &points);
		return points;
	}

	const binary_list binaries = list_named_binaries(request, place);

	if (!binaries.count) {
		fail(error,
		     "'%s' is no library, no module of kernel %s and no program on the PATH\n"
		     "give a file's path, as in ./%s:%s",
		     place, request->compilation->release->name, place, function);
		return points;
	}
	if (is_merged_into_libc(place) && !has_function(request, binaries.items[0], function))
		return points_for_place(request, "c", function, error);
	points = points_in(request, binaries, function);
	LIST_FOR_EACH(point, points) {
		if (point_has(point, "module") == point_has(points.items[0], "module"))
			continue;
		fail(error,
		     "'%1$s' is both a module and a program or a library, and each has '%2$s'\n"
		     "give the file's path, or write module(\"%1$s\").function(\"%2$s\")",
		     place, function);
		return (point_list){ 0 };
	}
	return points;
}

/* The colon after the place is not one of a "::", and not that of "function@file:line". */
static const char *find_separator(const char *text)
{
	for (const char *at = text; (at = strchr(at, ':')); at += 2)
		if (at[1] != ':')
			return g_ascii_isdigit(at[1]) && strchr(text, '@') ? NULL : at;
	return NULL;
}

/* Other tracers write "p::NAME" and "p:WHERE:NAME" for a function. */
static const char *without_kind(const char *text)
{
	if (g_str_has_prefix(text, "p::"))
		return text + strlen("p::");
	return g_str_has_prefix(text, "p:") && find_separator(text + strlen("p:")) ?
		       text + strlen("p:") :
		       text;
}

static point_list stands_for(const struct site_request *request, GError **error)
{
	const char *text = without_kind(point_text(request->point, "function"));
	const char *colon = find_separator(text);
	point_list points = { 0 };

	/* A wildcard reaches by themselves the points that this one would stand for. */
	if (point_has_wildcard(request->written))
		return points;
	if (g_regex_match_simple("^syscall\\.|^process\\(\\d|\\(\"", text, G_REGEX_RAW, 0)) {
		struct probe_point *point = parse_point(request, text);

		if (point && strcmp(point->components.items[0].name, "function") != 0)
			add_point(request, point, &points);
		else
			fail(error, "that is not one probe point, such as kernel.function(\"f\")");
	} else if (!*text || colon == text || (colon && !colon[1])) {
		fail(error,
		     "give one function's name or pattern\n"
		     "such as 'vfs_*' in quotes, ext4:ext4_sync_file, c:malloc or ./program:main");
	} else if (g_str_has_prefix(text, "t:")) {
		struct probe_point *point = start_point(request);

		append(request->arena, point, "kernel", NULL);
		append(request->arena, point, "trace", colon + 1);
		add_point(request, point, &points);
	} else if (colon) {
		return points_for_place(request,
					arena_strndup(request->arena, text, (size_t)(colon - text)),
					colon + 1, error);
	} else if (strchr(text, '/') && g_file_test(text, G_FILE_TEST_IS_REGULAR)) {
		fail(error, "that is a file, so name its functions too, as in '%s:*'", text);
	} else {
		return points_for_bare_name(request, text);
	}
	return points;
}

const struct provider function_name_provider = {
	.add_forms = add_forms,
	.stands_for = stands_for,
};
