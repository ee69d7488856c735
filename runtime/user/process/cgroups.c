// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/process/cgroups.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"

#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>

/* What comes before a path of version 2 in /proc/PID/cgroup. */
#define LINE_START "0::"

static bool is_folder_on(const char *path, uint32_t magic)
{
	struct statfs system;

	return !statfs(path, &system) && system.f_type == magic &&
	       g_file_test(path, G_FILE_TEST_IS_DIR);
}

const char *cgroups_root(GError **error)
{
	/* A machine that still has version 1 uses the second. */
	static const char *const places[] = { "/sys/fs/cgroup", "/sys/fs/cgroup/unified" };

	for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
		if (is_folder_on(places[i], CGROUP2_SUPER_MAGIC))
			return places[i];
	fail(error, "version 2 of cgroups is needed, and is mounted neither at %s nor at %s",
	     places[0], places[1]);
	return NULL;
}

char *cgroup_find(const char *path, GError **error)
{
	if (g_path_is_absolute(path) && is_folder_on(path, CGROUP2_SUPER_MAGIC))
		return g_strdup(path);
	if (is_folder_on(path, CGROUP_SUPER_MAGIC)) {
		fail(error,
		     "%s is a cgroup of version 1: give the path after '" LINE_START
		     "' in /proc/PID/cgroup",
		     path);
		return NULL;
	}

	const char *root = cgroups_root(error);

	if (!root)
		return NULL;

	g_autofree char *folder = g_build_filename(
		root, path + (g_str_has_prefix(path, LINE_START) ? strlen(LINE_START) : 0), NULL);

	if (is_folder_on(folder, CGROUP2_SUPER_MAGIC))
		return g_steal_pointer(&folder);
	fail(error, "there is no cgroup '%s' under %s; /proc/PID/cgroup has a process's", path,
	     root);
	return NULL;
}

char *cgroup_of_process(const char *pid)
{
	g_autofree char *file = g_build_filename("/proc", pid, "cgroup", NULL);
	g_autofree char *text = file_read_trimmed(file);
	g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);

	for (char **line = lines; *line; line++)
		if (g_str_has_prefix(*line, LINE_START))
			return cgroup_find(*line, NULL);
	return NULL;
}
