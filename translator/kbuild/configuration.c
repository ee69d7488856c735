// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/kbuild/configuration.h"

#include "lib/base/cache.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/scratch.h"
#include "translator/kbuild/kbuild.h"
#include "translator/kbuild/recipe.h"

#include <string.h>
#include <unistd.h>

/* A cache entry holds the recipe, whether headers can be precompiled, and the files by name. */
#define ENTRY_TYPE "(" RECIPE_TYPE "ba(say))"
#define PRECOMPILED KBUILD_FIRST_HEADER ".gch"

enum {
	CACHED_PRECOMPILED = 8 /* each takes about 30 MB */
};

bool configuration_blame_tools(const struct release *release, const char *output,
			       const GError *cause, GError **error)
{
	g_autoptr(GRegex) missing = g_regex_new("(\\S+): (command )?not found$",
						G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	/* Some kernels' makefiles ask pahole for its version, and do without it. */
	for (g_regex_match(missing, output, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *program = g_match_info_fetch(match, 1);

		if (!strstr(program, "pahole"))
			return fail(error, "building a module for kernel %s needs %s: install it",
				    release->name, program);
	}
	return fail(error, "cannot build the runtime for kernel %s:\n%s%s", release->name, output,
		    cause->message);
}

/* gcc ignores headers that another build of it precompiled, so their key covers the compiler. */
static char *precompiled_path(const struct configuration *configuration, GVariant *recipe,
			      GError **error)
{
	g_autofree char *compiler = recipe_compiler(recipe);
	g_autofree char *installed = g_find_program_in_path(compiler);
	struct digest *digest = digest_create();

	digest_add_string(digest, configuration->sources->configuration_key);
	digest_add_file(digest, installed ?: "");

	g_autofree char *key = digest_finish(digest);

	return cache_path("precompiled", key, error);
}

/* Returns false if there are none. A cache that has no room for them is no reason to fail. */
static bool store_precompiled(const struct configuration *configuration, GVariant *recipe,
			      const char *folder)
{
	g_autofree char *made = g_build_filename(folder, PRECOMPILED, NULL);
	g_autoptr(GBytes) contents = recipe_is_usable(recipe) ? file_read(made, NULL) : NULL;
	g_autofree char *path = contents ? precompiled_path(configuration, recipe, NULL) : NULL;

	return path && cache_store(path, contents, CACHED_PRECOMPILED, NULL);
}

static GVariant *pack_entry(const struct configuration *configuration, const char *folder,
			    GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GVariant) recipe = g_variant_ref_sink(recipe_record(folder, names));
	g_auto(GVariantBuilder) files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(say)"));

	g_ptr_array_add(names, g_strdup(KBUILD_FEATURES));
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
		g_autoptr(GBytes) contents = file_read(path, error);

		if (!contents)
			return NULL;
		g_variant_builder_add(
			&files, "(s@ay)", names->pdata[i],
			g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, contents, TRUE));
	}
	return g_variant_ref_sink(
		g_variant_new("(@" RECIPE_TYPE "ba(say))", recipe,
			      (gboolean)store_precompiled(configuration, recipe, folder), &files));
}

static bool run_kbuild(const struct configuration *configuration, const char *folder,
		       GError **error)
{
	static const char rules[] = "runtime := " KBUILD_STAND_IN ".o\nrecords := y\n" KBUILD_RULES;
	g_autofree char *script = g_build_filename(folder, KBUILD_SCRIPT ".c", NULL);
	g_autoptr(GString) output = g_string_new(NULL);
	g_autoptr(GError) cause = NULL;

	if (!runtime_sources_stage(configuration->sources, folder, true, error) ||
	    !file_replace(script, "", 0, error))
		return false;
	return kbuild_run(configuration->release, folder, rules, NULL, 0, output, &cause) ||
	       configuration_blame_tools(configuration->release, output->str, cause, error);
}

static GVariant *configure(const struct configuration *configuration, const char *path,
			   GError **error)
{
	g_autofree char *folder = scratch_create(error);

	if (!folder)
		return NULL;

	g_autoptr(GVariant) entry = run_kbuild(configuration, folder, error) ?
					    pack_entry(configuration, folder, error) :
					    NULL;

	scratch_remove();
	return entry && kbuild_store_entry(path, entry, error) ? g_steal_pointer(&entry) : NULL;
}

static char *entry_path(const struct configuration *configuration, GError **error)
{
	return cache_path(KBUILD_CACHE, configuration->sources->configuration_key, error);
}

static GVariant *load_or_configure(struct configuration *configuration, const char *path,
				   GError **error)
{
	GVariant *entry = kbuild_load_entry(path, ENTRY_TYPE);

	if (entry)
		return entry;

	auto_close int claim = cache_claim(path, KBUILD_TASK);

	entry = kbuild_load_entry(path, ENTRY_TYPE);
	if (entry)
		return entry;
	notice("building the runtime for kernel %s, which is done only once",
	       configuration->release->name);
	configuration->is_new = true;
	return configure(configuration, path, error);
}

bool configuration_unpack(struct configuration *configuration, GError **error)
{
	g_autofree char *path = entry_path(configuration, error);
	g_autoptr(GVariant) entry = path ? load_or_configure(configuration, path, error) : NULL;
	g_autoptr(GVariant) files = NULL;
	gboolean can_precompile;

	if (!entry)
		return false;
	g_variant_get(entry, "(@" RECIPE_TYPE "b@a(say))", &configuration->recipe, &can_precompile,
		      &files);
	configuration->can_precompile = can_precompile;
	for (size_t i = 0; i < g_variant_n_children(files); i++) {
		g_autoptr(GVariant) contents = NULL;
		const char *name;

		g_variant_get_child(files, i, "(&s@ay)", &name, &contents);

		g_autofree char *target = g_build_filename(configuration->work, name, NULL);

		if (!file_replace(target, g_variant_get_data(contents),
				  g_variant_get_size(contents), error))
			return false;
	}
	return true;
}

void configuration_deinit(struct configuration *configuration)
{
	g_clear_pointer(&configuration->recipe, g_variant_unref);
}

static bool remake_precompiled(const struct configuration *configuration, const char *precompiled,
			       GError **error)
{
	g_autofree char *path = entry_path(configuration, error);

	if (!path)
		return false;

	auto_close int claim = cache_claim(path, KBUILD_TASK);

	if (cache_has(precompiled))
		return true;

	g_autoptr(GVariant) entry = configure(configuration, path, error);

	return entry;
}

bool configuration_unpack_headers(const struct configuration *configuration, bool remake,
				  GError **error)
{
	g_autofree char *empty = g_build_filename(configuration->work, KBUILD_FIRST_HEADER, NULL);
	g_autofree char *link = g_build_filename(configuration->work, PRECOMPILED, NULL);
	g_autofree char *cached = precompiled_path(configuration, configuration->recipe, error);

	if (!cached || !file_replace(empty, "", 0, error))
		return false;
	if (remake && configuration->can_precompile && !cache_has(cached) &&
	    !remake_precompiled(configuration, cached, error))
		return false;
	/* If the entry is removed later, gcc passes over the link and reads the empty header. */
	return !cache_has(cached) || !symlink(cached, link) || errno == EEXIST ||
	       fail_errno(error, "cannot make %s", link);
}
