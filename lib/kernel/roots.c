// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/kernel/roots.h"

#include "lib/base/cache.h"
#include "lib/base/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/*
 * The superuser builds with the compilers found here. That is safe in the cache, which is used only
 * if no other user can write to it.
 */
static char *fetched_roots_folder(void)
{
	const char *chosen = g_getenv("SPILE_KERNELS");

	return chosen && *chosen ? g_canonicalize_filename(chosen, NULL) :
				   cache_path("guests", "", NULL);
}

static int newest_first(const void *a, const void *b)
{
	return strverscmp(*(char *const *)b, *(char *const *)a);
}

static void add_entries(GPtrArray *names, const char *folder)
{
	g_autoptr(GDir) listing = folder ? g_dir_open(folder, 0, NULL) : NULL;

	for (const char *name; listing && (name = g_dir_read_name(listing));)
		if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
			g_ptr_array_add(names, g_strdup(name));
	g_ptr_array_sort(names, newest_first);
}

GPtrArray *roots_list(void)
{
	GPtrArray *roots = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *folder = fetched_roots_folder();

	g_ptr_array_add(roots, g_strdup(""));
	add_entries(names, folder);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *root = g_build_filename(folder, names->pdata[i], NULL);
		g_autofree char *release = root_fetched_release(root);

		if (release)
			g_ptr_array_add(roots, g_steal_pointer(&root));
	}
	return roots;
}

GPtrArray *root_list_releases(const char *root)
{
	static const char *const folders[] = { "/lib/modules", "/usr/lib/modules",
					       "/usr/src/kernels" };
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
		g_autofree char *folder = g_strconcat(root, folders[i], NULL);

		add_entries(names, folder);
	}
	return names;
}

char *root_fetched_release(const char *root)
{
	g_autofree char *path = g_strconcat(root, "/release", NULL);

	return *root ? file_read_trimmed(path) : NULL;
}

char *roots_release_named(const char *folder_name)
{
	g_autofree char *folder = fetched_roots_folder();
	g_autofree char *root = folder ? g_build_filename(folder, folder_name, NULL) : NULL;

	return root ? root_fetched_release(root) : NULL;
}

char *root_of_modules(const char *modules_folder)
{
	g_autofree char *real = realpath(modules_folder, NULL);
	char *end = real ? g_strrstr(real, "/lib/modules/") : NULL;

	if (!end)
		return g_strdup("");
	*end = '\0';
	return g_strndup(real,
			 strlen(real) - (g_str_has_suffix(real, "/usr") ? strlen("/usr") : 0));
}

char *root_find(const char *root, const char *release, const char *const *paths)
{
	for (; *paths; paths++) {
		g_autoptr(GString) path = g_string_new(*paths);

		g_string_replace(path, "%s", release, 0);
		g_string_prepend(path, root);
		if (!access(path->str, F_OK))
			return g_strdup(path->str);
	}
	return NULL;
}
