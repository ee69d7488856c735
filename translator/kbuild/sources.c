// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/kbuild/sources.h"

#include "lib/arch/arch.h"
#include "lib/base/cache.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/cli/install.h"
#include "translator/kbuild/kbuild.h"

#include <string.h>

/* Raise this when a change in this folder changes what a cache entry holds. */
#define ENTRY_VERSION "7"

static void destroy_source(void *data)
{
	struct runtime_source *source = data;

	g_free(source->name);
	g_free(source->text);
	g_free(source->digest);
	g_free(source);
}

static enum source_role role_of(const char *name)
{
	const bool is_c = g_str_has_suffix(name, ".c");

	if (strstr(name, "/checks/") || !strcmp(name, KBUILD_STAND_IN ".c"))
		return SOURCE_CONFIGURATION;
	if (is_c)
		return SOURCE_PART;
	return g_str_has_prefix(name, KBUILD_COMPAT) ? SOURCE_CONFIGURATION : SOURCE_HEADER;
}

static bool read_source(const char *name, GPtrArray *files, GError **error)
{
	g_autofree char *path = install_data_path(name);
	struct runtime_source *source = g_new0(struct runtime_source, 1);

	g_ptr_array_add(files, source);
	source->name = g_strdup(name);
	source->role = role_of(name);
	if (!g_file_get_contents(path, &source->text, &source->size, error))
		return false;

	struct digest *digest = digest_create();

	digest_add_string(digest, name);
	digest_add(digest, source->text, source->size);
	source->digest = digest_finish(digest);
	return true;
}

static bool read_folder(const char *folder, const struct arch *arch, GPtrArray *files,
			GError **error)
{
	g_autofree char *own_port = g_strconcat(KBUILD_PORTS, arch->name, "/", NULL);
	g_autofree char *path = install_data_path(folder);
	g_autoptr(GPtrArray) names = tree_list(path);

	if (!names->len)
		return fail(error, "Spile's runtime sources are missing: install Spile again");
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *name = g_build_filename(folder, names->pdata[i], NULL);
		const bool is_foreign =
			g_str_has_prefix(name, KBUILD_PORTS) && !g_str_has_prefix(name, own_port);

		/* In a tree that was built in place, objects lie beside the sources. */
		if (!is_foreign && !g_str_has_suffix(name, ".o") &&
		    !read_source(name, files, error))
			return false;
	}
	return true;
}

/*
 * The kernel's headers are too many to read at each start, so three files that change with them are
 * hashed.
 */
static char *kernel_key(const struct release *release)
{
	static const char *const kernel_files[] = { ".config", "Module.symvers",
						    "include/generated/compile.h" };
	g_autofree char *tree = realpath(release->build_folder, NULL);
	struct digest *digest = digest_create();

	digest_add_string(digest, PACKAGE_VERSION " " ENTRY_VERSION);
	digest_add_string(digest, release->name);
	digest_add_string(digest, tree ?: release->build_folder);
	for (size_t i = 0; i < G_N_ELEMENTS(kernel_files); i++) {
		g_autofree char *path =
			g_build_filename(release->build_folder, kernel_files[i], NULL);

		digest_add_file(digest, path);
	}
	return digest_finish(digest);
}

static char *extend_key(const char *key, const GPtrArray *files, enum source_role role)
{
	struct digest *digest = digest_create();

	digest_add_string(digest, key);
	for (guint i = 0; i < files->len; i++) {
		const struct runtime_source *source = files->pdata[i];

		if (source->role == role)
			digest_add_string(digest, source->digest);
	}
	return digest_finish(digest);
}

struct runtime_sources *runtime_sources_read(const struct release *release, GError **error)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(destroy_source);

	if (!read_folder("runtime/common", release->arch, files, error) ||
	    !read_folder("runtime/kernel", release->arch, files, error))
		return NULL;

	g_autofree char *kernel = kernel_key(release);
	struct runtime_sources *sources = g_new(struct runtime_sources, 1);

	sources->configuration_key = extend_key(kernel, files, SOURCE_CONFIGURATION);
	sources->headers_key = extend_key(sources->configuration_key, files, SOURCE_HEADER);
	sources->whole_key = extend_key(sources->headers_key, files, SOURCE_PART);
	sources->files = g_steal_pointer(&files);
	return sources;
}

void runtime_sources_destroy(struct runtime_sources *sources)
{
	g_ptr_array_unref(sources->files);
	g_free(sources->configuration_key);
	g_free(sources->headers_key);
	g_free(sources->whole_key);
	g_free(sources);
}

bool runtime_sources_stage(const struct runtime_sources *sources, const char *work,
			   bool to_configure, GError **error)
{
	for (guint i = 0; i < sources->files->len; i++) {
		const struct runtime_source *source = sources->files->pdata[i];
		g_autofree char *path = g_build_filename(work, source->name, NULL);

		if ((!to_configure || source->role == SOURCE_CONFIGURATION) &&
		    !file_replace(path, source->text, source->size, error))
			return false;
	}
	return true;
}
