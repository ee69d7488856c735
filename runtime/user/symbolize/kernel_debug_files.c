// SPDX-License-Identifier: GPL-2.0-or-later
/* Not every distribution links a kernel's debug files by build id, so they are also looked for by
 * the release. No path leaves a folder of debug files, whose contents are trusted. */
#include "runtime/user/symbolize/kernel_debug_files.h"

#include "lib/base/files.h"
#include "lib/elf/debug_search.h"
#include "lib/elf/elf_image.h"
#include "lib/kernel/roots.h"

#include <string.h>

struct kernel_debug_files {
	GPtrArray *roots;
	GPtrArray *paths; /* of the release's files, in every root */
};

static bool is_release(const char *text)
{
	return text && g_ascii_isalnum(text[0]) && !strchr(text, '/');
}

static void add_tree(GPtrArray *paths, const char *root, const char *parent, const char *release)
{
	g_autofree char *folder = g_strconcat(root, DEBUG_FOLDER, parent, release, NULL);
	g_autoptr(GPtrArray) files = tree_list(folder);

	for (guint i = 0; i < files->len; i++)
		g_ptr_array_add(paths, g_build_filename(folder, files->pdata[i], NULL));
}

struct kernel_debug_files *kernel_debug_files_create(const char *release)
{
	const struct kernel_debug_files files = { roots_list(),
						  g_ptr_array_new_with_free_func(g_free) };

	for (guint i = 0; is_release(release) && i < files.roots->len; i++) {
		const char *root = files.roots->pdata[i];

		g_ptr_array_add(files.paths,
				g_strconcat(root, DEBUG_FOLDER "/boot/vmlinux-", release, NULL));
		add_tree(files.paths, root, "/lib/modules/", release);
		add_tree(files.paths, root, "/usr/lib/modules/", release);
	}
	return g_memdup2(&files, sizeof(files));
}

void kernel_debug_files_destroy(struct kernel_debug_files *files)
{
	g_ptr_array_unref(files->roots);
	g_ptr_array_unref(files->paths);
	g_free(files);
}

/* In a module's name, '-' and '_' are alike. */
static bool is_named_for(const char *path, const char *image)
{
	const char *name = strrchr(path, '/') + 1;

	if (!strcmp(image, "kernel"))
		return g_str_has_prefix(name, "vmlinux");
	for (; *image && (*name == *image || (*name == '-' && *image == '_')); image++)
		name++;
	return !*image && g_str_has_prefix(name, ".ko");
}

static bool is_of_build(const char *path, const char *build_id)
{
	g_autoptr(GBytes) file = file_read(path, NULL);
	g_autofree char *found = file ? elf_image_build_id(file) : NULL;

	return !g_strcmp0(found, build_id);
}

char *kernel_debug_files_find(const struct kernel_debug_files *files, const char *image,
			      const char *build_id)
{
	g_autofree char *link = debug_path_of_build(build_id);

	for (guint i = 0; i < files->roots->len; i++) {
		g_autofree char *path = g_strconcat(files->roots->pdata[i], link, NULL);

		if (is_of_build(path, build_id))
			return g_steal_pointer(&path);
	}
	for (guint i = 0; i < files->paths->len; i++)
		if (is_named_for(files->paths->pdata[i], image) &&
		    is_of_build(files->paths->pdata[i], build_id))
			return g_strdup(files->paths->pdata[i]);
	return NULL;
}
