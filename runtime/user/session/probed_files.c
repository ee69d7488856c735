// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/session/probed_files.h"

#include "lib/base/text.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
	MOST_WARNINGS = 20
};

struct probed_file {
	const char *path;
	struct stat at_start;
	int32_t explained; /* the trouble that was last reported, or 0 */
};

struct probed_files {
	const struct metadata *metadata;
	bool has_target;
	uint32_t warning_count;
	struct probed_file all[];
};

struct probed_files *probed_files_note(const struct metadata *metadata, bool has_target)
{
	struct probed_files *files =
		g_malloc0(sizeof(*files) + metadata->files.count * sizeof(*files->all));

	files->metadata = metadata;
	files->has_target = has_target;
	for (uint32_t i = 0; i < metadata->files.count; i++) {
		const char *space = strchr(metadata->files.items[i], ' ');

		files->all[i].path = space ? space + 1 : "";
		stat(files->all[i].path, &files->all[i].at_start);
	}
	return files;
}

void probed_files_free(struct probed_files *files)
{
	g_free(files);
}

bool is_unmatched(int32_t failure)
{
	const int32_t trouble = failure & ~SPILE_TROUBLED_FILE;

	return trouble == SPILE_NEVER_MAPPED || trouble == SPILE_MAPPED_BY_OTHERS ||
	       trouble == SPILE_NO_SUCH_PROCESS;
}

/* A file that was only removed has no successor that the probes could have missed. */
static bool was_replaced(const struct probed_file *file)
{
	struct stat now;

	return !stat(file->path, &now) &&
	       (now.st_dev != file->at_start.st_dev || now.st_ino != file->at_start.st_ino);
}

/*
 * Says which process maps some file under this path, or returns NULL. It is asked only about a file
 * that no process mapped, so that one is another.
 */
static char *describe_namesake(const char *path)
{
	g_autofree char *present = g_strdup_printf(" %s\n", path);
	g_autofree char *deleted = g_strdup_printf(" %s (deleted)\n", path);
	char *text = NULL;
	glob_t found;

	if (glob("/proc/[0-9]*/maps", GLOB_NOSORT, NULL, &found))
		return NULL;
	for (size_t i = 0; !text && i < found.gl_pathc; i++) {
		g_autofree char *maps = NULL;

		if (!g_file_get_contents(found.gl_pathv[i], &maps, NULL, NULL) ||
		    !(strstr(maps, present) || strstr(maps, deleted)))
			continue;
		text = g_strdup_printf(
			"process %1$ld has another file by that path, %2$s; process(%1$ld) probes it",
			strtol(found.gl_pathv[i] + strlen("/proc/"), NULL, 10),
			strstr(maps, deleted) ? "from before it was replaced on disk" :
						"as in a container or an overlay");
	}
	globfree(&found);
	return text;
}

static char *describe_cause(const struct probed_files *files, const struct probed_file *file,
			    int32_t trouble)
{
	if (was_replaced(file))
		return g_strdup_printf("%s was replaced on disk during the run", file->path);
	if (trouble == SPILE_MAPPED_BY_OTHERS)
		return g_strdup_printf(
			"%s was mapped only by processes that the probe is not for%s", file->path,
			files->has_target ?
				"; -c and -x limit it to the target and its descendants" :
				"");

	g_autofree char *namesake = describe_namesake(file->path);

	return g_strdup_printf(
		"no process mapped %s during the run: %s", file->path,
		namesake ?: "it was never run or loaded, or another copy was, as in a container");
}

static bool may_warn(struct probed_files *files)
{
	if (files->warning_count == MOST_WARNINGS)
		fputs("WARNING: more probes matched no process, or had their files replaced\n",
		      stderr);
	return files->warning_count++ < MOST_WARNINGS;
}

/* A path, like a probe's name, may hold any bytes. */
static G_GNUC_PRINTF(1, 2) void warn(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	g_autofree char *printable = text_printable_lines(message);

	fprintf(stderr, "WARNING: %s\n", printable);
}

void probed_files_explain(struct probed_files *files, const struct spile_probe_losses *losses)
{
	const char *probe = files->metadata->probes.items[losses->probe];
	const uint32_t number = (uint32_t)losses->failure & SPILE_TROUBLED_FILE;
	const int32_t trouble = losses->failure & ~SPILE_TROUBLED_FILE;

	if (trouble == SPILE_NO_SUCH_PROCESS) {
		if (may_warn(files))
			warn("probe %s never fired: no process has that id", probe);
		return;
	}
	if (number >= files->metadata->files.count || files->all[number].explained == trouble ||
	    !may_warn(files))
		return;

	g_autofree char *cause = describe_cause(files, &files->all[number], trouble);

	files->all[number].explained = trouble;
	warn("probe %s never fired: %s", probe, cause);
}

void probed_files_warn_of_changes(struct probed_files *files)
{
	for (const struct probed_file *file = files->all;
	     file < files->all + files->metadata->files.count; file++)
		if (!file->explained && was_replaced(file) && may_warn(files))
			warn("%s was replaced on disk during the run, and the new file was not probed",
			     file->path);
}
