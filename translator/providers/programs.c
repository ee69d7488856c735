// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/providers/programs.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/spawn.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What /proc puts after the path of a file that is no longer there. */
#define DELETED " (deleted)"

static bool has_wildcard(const char *text)
{
	return strpbrk(text, "*?[");
}

/*
 * Symbolic links are resolved, but not in a path through /proc. Such a path leads into another
 * mount namespace, and would name another file once it was resolved.
 */
static struct binary *add_file(struct compilation *compilation, const char *path)
{
	g_autofree char *real = g_str_has_prefix(path, "/proc/") ? NULL : realpath(path, NULL);
	g_autofree char *absolute = real ? NULL : g_canonicalize_filename(path, NULL);

	return binary_set_add(compilation->binaries, BINARY_USER, real ?: absolute,
			      real ?: absolute);
}

/* Returns the program that a script's "#!" line names, which the caller frees, or NULL. */
static char *interpreter_of(const char *path)
{
	auto_close int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char line[256] = "";
	g_auto(GStrv) words = NULL;

	if (read(descriptor, line, sizeof(line) - 1) < 0 || !g_str_has_prefix(line, "#!"))
		return NULL;
	line[strcspn(line, "\n")] = '\0';
	if (!g_shell_parse_argv(line + 2, NULL, &words, NULL))
		return NULL;
	/* Options and assignments may stand between env and its program. */
	for (char **word = words + 1; g_str_has_suffix(words[0], "/env") && *word; word++)
		if (**word != '-' && !strchr(*word, '='))
			return g_find_program_in_path(*word);
	return g_strdup(words[0]);
}

struct binary *find_user_file(struct compilation *compilation, const char *name, GError **error)
{
	g_autofree char *path = strchr(name, '/') ? g_strdup(name) : g_find_program_in_path(name);
	g_autofree char *interpreter = path ? interpreter_of(path) : NULL;

	if (!path)
		fail(error, "there is no program '%s' on the PATH%s", name,
		     access(name, F_OK) ? "" : "; for the file in this folder, write ./ before it");
	else if (access(path, R_OK))
		fail_errno(error, "cannot read %s", path);
	else
		return add_file(compilation, interpreter ?: path);
	return NULL;
}

static bool are_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

/*
 * Returns a thread of the process that has not ended. Once the main thread has left, /proc shows
 * the program, the root and the maps only under the id of another.
 */
static int32_t live_thread_of(int32_t pid)
{
	g_autofree char *pattern = g_strdup_printf("/proc/%d/task/*/exe", pid);
	g_autofree char *own = g_strdup_printf("/proc/%d/exe", pid);
	int32_t thread = pid;
	glob_t found;

	if (!pid || !access(own, F_OK) || glob(pattern, 0, NULL, &found))
		return pid;
	for (size_t i = 0; thread == pid && i < found.gl_pathc; i++)
		if (!access(found.gl_pathv[i], F_OK))
			thread = (int32_t)strtol(found.gl_pathv[i] + strcspn(pattern, "*"), NULL,
						 10);
	globfree(&found);
	return thread;
}

/*
 * Adds a file by the path that the process `pid` sees, which may be under another root. With a
 * `pid` of 0, the path is as Spile sees it.
 */
static struct binary *add_file_of(struct compilation *compilation, int32_t pid, const char *path)
{
	const char *rooted =
		pid ? arena_printf(compilation->arena, "/proc/%d/root%s", pid, path) : path;

	if (path[0] != '/' || !pid || are_same_file(rooted, path))
		return add_file(compilation, path);

	struct binary *binary = add_file(compilation, rooted);

	if (!binary->opened && binary_open(binary, NULL) && *binary_build_id(binary))
		LIST_APPEND(binary->arena, binary->debug_paths,
			    arena_printf(binary->arena,
					 "/proc/%d/root/usr/lib/debug/.build-id/%.2s/%s.debug", pid,
					 binary_build_id(binary), binary_build_id(binary) + 2));
	return binary;
}

static struct binary *find_program_of(struct compilation *compilation, int64_t pid, GError **error)
{
	const int32_t thread = live_thread_of((int32_t)CLAMP(pid, 0, INT32_MAX));
	const char *link = arena_printf(compilation->arena, "/proc/%d/exe", thread);
	g_autofree char *path = g_file_read_link(link, NULL);

	if (!path && errno == ENOENT)
		fail(error, "there is no process %" G_GINT64_FORMAT ", or it runs no program", pid);
	else if (!path)
		fail_errno(error, "cannot read %s", link);
	else if (g_str_has_suffix(path, DELETED))
		return add_file(compilation, link);
	else
		return add_file_of(compilation, thread, path);
	return NULL;
}

struct binary *find_target_program(struct compilation *compilation, GError **error)
{
	const struct run_options *options = &compilation->options->run;
	g_auto(GStrv) words = NULL;

	compilation->reads_target = true;
	if (options->target_pid)
		return find_program_of(compilation, options->target_pid, error);
	if (options->command_argv)
		return find_user_file(compilation, options->command_argv[0], error);
	if (options->command_line && g_shell_parse_argv(options->command_line, NULL, &words, NULL))
		return find_user_file(compilation, words[0], error);
	fail(error, "name the program, as in process(\"/bin/ls\"), or give -c or -x");
	return NULL;
}

/*
 * Returns text with a library's path on each line that has a path. With a `pid`, that is the
 * process's maps. Otherwise it is the output of the dynamic loader's --list, which runs none of the
 * program.
 */
static GString *list_libraries(const struct binary *program, int32_t pid)
{
	g_autofree char *maps_path = g_strdup_printf("/proc/%d/maps", pid);
	g_autofree char *maps = pid ? file_read_trimmed(maps_path) : NULL;
	GString *lines = g_string_new(maps);

	if (!pid)
		spawn_and_wait(
			&(struct spawn){ .argv = (const char *const[]){ program->arch->abi.loader,
									"--list", program->path,
									NULL } },
			lines, NULL);
	return lines;
}

/* Hard links and bind mounts give one file several paths. Either binary may be NULL. */
static bool are_one_binary(const struct binary *a, const struct binary *b)
{
	return a == b || (a && b && are_same_file(a->path, b->path));
}

struct binary *find_mapped_code(struct compilation *compilation, int32_t pid, uint64_t *address,
				GError **error)
{
	g_autoptr(GString) maps = list_libraries(NULL, pid);

	/* Each line is "start-end permissions offset device inode path". */
	for (char *rest = maps->str, *line; (line = strsep(&rest, "\n"));) {
		const char *path = strchr(line, '/');
		const uint64_t start = g_ascii_strtoull(line, &line, 16);

		if (!path || *address < start || *address >= g_ascii_strtoull(line + 1, &line, 16))
			continue;

		const uint64_t offset = g_ascii_strtoull(line + strlen(" r-xp "), NULL, 16);
		struct binary *binary = add_file_of(compilation, pid, path);

		if (!binary_open(binary, error))
			return NULL;
		if (binary_address_of(binary, offset + *address - start, address))
			return binary;
	}
	fail(error, "process %d has no file's code at %#" PRIx64, pid, *address);
	return NULL;
}

/* Adds a file unless it is there already. A library's path is put into its probe point. */
static void add_probed(const struct site_request *request, struct probed_file file,
		       probed_file_list *files)
{
	LIST_FOR_EACH(known, *files)
		if (are_one_binary(known.watch.program, file.watch.program) &&
		    are_one_binary(known.binary, file.binary))
			return;
	if (file.watch.program || file.watch.pid)
		file.point = point_with(request->arena, file.point, "library", file.binary->path);
	LIST_APPEND(request->arena, *files, file);
}

/*
 * Adds the library that the process `pid` knows by this path. If that has been replaced on disk
 * since, as by an upgrade, the process still runs the old one. `lines` is from list_libraries().
 */
static struct binary *add_library_of(struct compilation *compilation, int32_t pid,
				     const char *lines, const char *path)
{
	g_autofree char *real = realpath(path, NULL);
	g_autofree char *deleted = g_strconcat(" ", real ?: path, DELETED, NULL);
	const char *line = pid ? strstr(lines, deleted) : NULL;
	char *dash;

	if (!line)
		return add_file_of(compilation, pid, path);
	while (line > lines && line[-1] != '\n')
		line--;

	const uint64_t start = g_ascii_strtoull(line, &dash, 16);

	return add_file(compilation,
			arena_printf(compilation->arena, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
				     pid, start, (uint64_t)g_ascii_strtoull(dash + 1, NULL, 16)));
}

static void add_libraries(const struct site_request *request, struct probed_file program,
			  probed_file_list *files, GError **error)
{
	const char *pattern = point_text(request->point, "library");
	const uint32_t before = files->count;
	const int32_t pid = program.watch.pid;
	/* The running process whose libraries are meant, or 0. A bare `process` is that of -x. */
	const int32_t running_pid =
		live_thread_of(pid || point_text(request->point, "process") ?
				       pid :
				       (int32_t)request->compilation->options->run.target_pid);
	struct probed_file library = { .watch = { .pid = pid,
						  .program = pid ? NULL : program.binary },
				       .point = program.point };
	const bool is_path = strchr(pattern, '/') && !has_wildcard(pattern);
	g_autoptr(GString) lines = is_path && !running_pid ?
					   g_string_new(NULL) :
					   list_libraries(program.binary, running_pid);

	if (is_path) {
		library.binary =
			add_library_of(request->compilation, running_pid, lines->str, pattern);
		add_probed(request, library, files);
		return;
	}

	g_autofree char *copy = g_strdup(lines->str);

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		char *path = strchr(line, '/');
		char *tail = path ? g_strrstr(path, running_pid ? DELETED : " (0x") : NULL;

		if (tail)
			*tail = '\0';
		if (!path || !strstr(path, ".so"))
			continue;
		library.binary =
			add_library_of(request->compilation, running_pid, lines->str, path);
		if (file_matches(pattern, path) || file_matches(pattern, library.binary->path))
			add_probed(request, library, files);
	}
	if (files->count == before)
		fail(error,
		     "%s uses no library that matches '%s'; give the path of one that it loads later",
		     program.binary->path, pattern);
}

/* Adds the program, or else those of its libraries that the point names. `binary` may be NULL. */
static void add_program(const struct site_request *request, struct binary *binary,
			probed_file_list *files, GError **error)
{
	const int32_t pid = (int32_t)point_number(request->point, "process", 0);

	if (!binary)
		return;

	const struct probed_file program = { binary,
					     { .pid = pid },
					     pid ? request->point :
						   point_with(request->arena, request->point,
							      "process", binary->path) };

	if (point_has(request->point, "library"))
		add_libraries(request, program, files, error);
	else
		add_probed(request, program, files);
}

probed_file_list find_probed_files(const struct site_request *request, GError **error)
{
	struct compilation *compilation = request->compilation;
	const char *name = point_text(request->point, "process");
	const int64_t pid = point_number(request->point, "process", INT64_MIN);
	probed_file_list files = { 0 };
	glob_t found;

	if (name && has_wildcard(name) && !glob(name, 0, NULL, &found)) {
		for (size_t i = 0; i < found.gl_pathc; i++) {
			struct binary *binary = add_file(compilation, found.gl_pathv[i]);

			if (binary_open(binary, found.gl_pathc == 1 ? error : NULL))
				add_program(request, binary, &files, NULL);
		}
		globfree(&found);
	} else {
		add_program(request,
			    name	     ? find_user_file(compilation, name, error) :
			    pid != INT64_MIN ? find_program_of(compilation, pid, error) :
					       find_target_program(compilation, error),
			    &files, error);
	}

	const uint32_t point = number_watched_point(request, error);

	for (uint32_t i = 0; i < files.count; i++)
		files.items[i].watch.point = point;
	return files;
}

uint32_t number_watched_point(const struct site_request *request, GError **error)
{
	return error ? ++request->compilation->addresses.watched_points : 0;
}

struct spile_watch watch_for_runtime(struct compilation *compilation, struct watch watch)
{
	return (struct spile_watch){
		.pid = watch.pid,
		.point = watch.point,
		.program = watch.program ? (int32_t)address_book_add_file(&compilation->addresses,
									  watch.program) :
					   SPILE_ANY_PROGRAM,
	};
}
