// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/kbuild/runtime.h"

#include "lib/arch/arch.h"
#include "lib/base/cache.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/cli/install.h"
#include "lib/base/scratch.h"
#include "lib/elf/elf_image.h"
#include "translator/kbuild/kbuild.h"
#include "translator/kbuild/parts.h"
#include "translator/kbuild/recipe.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A cache entry is one file: the members of a struct built_runtime, and the files by name. */
#define ENTRY_TYPE "(" RECIPE_TYPE BROKEN_PARTS_TYPE "asa(say))"

/* Raise this when a change here, in kbuild.c or in recipe.c changes what an entry holds. */
#define ENTRY_VERSION "5"

enum {
	CACHED_RUNTIMES = 16
};

/*
 * The kernel's headers are too many to read at each start, so three files that change with them are
 * hashed.
 */
char *runtime_key(const struct release *release)
{
	static const char *const kernel_files[] = { ".config", "Module.symvers",
						    "include/generated/compile.h" };
	g_autoptr(GPtrArray) sources = kbuild_list_runtime();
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
	for (guint i = 0; i < sources->len; i++) {
		g_autofree char *path = install_data_path(sources->pdata[i]);

		digest_add_string(digest, sources->pdata[i]);
		digest_add_file(digest, path);
	}
	return digest_finish(digest);
}

struct progress {
	guint done, total;
	bool on_terminal;
};

static void show_progress(const char *line, void *data)
{
	struct progress *progress = data;

	if (!strstr(line, "CC [M]") || !strstr(line, "runtime/"))
		return;
	progress->done++;
	if (progress->on_terminal)
		fprintf(stderr, "\r  compiling %u of %u", progress->done, progress->total);
	else
		fputc('.', stderr);
}

/*
 * make is told to go on after a part fails, and modpost to allow the symbols that this leaves
 * undefined.
 */
static bool run_make(struct release *release, const char *work, const GPtrArray *objects,
		     GString *output, GError **error)
{
	static const char *const words[] = { "--keep-going", "--output-sync=target",
					     "KBUILD_MODPOST_WARN=1" };
	g_autoptr(GPtrArray) settings = g_ptr_array_new();
	g_autoptr(GString) rules = g_string_new("module := " KBUILD_MODULE "\nruntime :=");
	struct progress progress = { 0, objects->len, isatty(STDERR_FILENO) };

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		g_ptr_array_add(settings, (char *)words[i]);
	for (guint i = 0; i < objects->len; i++)
		g_string_append_printf(rules, " %s", (const char *)objects->pdata[i]);
	g_string_append(rules, "\ninclude $(src)/runtime/kernel/compat/runtime.mk\n");

	const bool built = kbuild_run(
		release, work, rules->str, settings,
		&(struct spawn){ .on_line = show_progress, .data = &progress }, output, error);

	fputs(progress.on_terminal ? "\r\033[K" : progress.done ? "\n" : "", stderr);
	return built;
}

static void explain_failure(const struct release *release, const char *output, const GError *cause,
			    GError **error)
{
	g_autoptr(GRegex) missing = g_regex_new("(\\S+): (command )?not found$",
						G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	/* Some kernels' makefiles ask pahole for its version, and do without it. */
	for (g_regex_match(missing, output, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *program = g_match_info_fetch(match, 1);

		if (!strstr(program, "pahole")) {
			fail(error, "building a module for kernel %s needs %s: install it",
			     release->name, program);
			return;
		}
	}
	fail(error, "cannot build the runtime for kernel %s:\n%s%s", release->name, output,
	     cause->message);
}

/* make never builds these, and parts_take_broken() must not take them for parts that failed. */
static void leave_out_other_ports(const struct arch *arch, GPtrArray *objects)
{
	g_autofree char *own = g_strconcat(KBUILD_PORTS, arch->name, "/", NULL);

	for (guint i = objects->len; i--;)
		if (g_str_has_prefix(objects->pdata[i], KBUILD_PORTS) &&
		    !g_str_has_prefix(objects->pdata[i], own))
			g_ptr_array_remove_index(objects, i);
}

/*
 * Builds the runtime, and a second time without the parts that did not compile. Returns the list of
 * those, or NULL on failure.
 */
static GVariant *compile_runtime(struct release *release, const char *work, GError **error)
{
	g_autoptr(GPtrArray) objects = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) output = g_string_new(NULL);
	g_autoptr(GError) cause = NULL;

	if (!kbuild_stage_runtime(work, objects, error))
		return NULL;
	leave_out_other_ports(release->arch, objects);
	if (!objects->len) {
		fail(error, "Spile's runtime sources are missing: install Spile again");
		return NULL;
	}
	notice("building the runtime for kernel %s, which is done only once", release->name);
	if (run_make(release, work, objects, output, &cause))
		return g_variant_ref_sink(g_variant_new(BROKEN_PARTS_TYPE, NULL));

	g_autoptr(GVariant) broken = parts_take_broken(objects, work, output->str);

	if (broken && run_make(release, work, objects, output, NULL))
		return g_steal_pointer(&broken);
	explain_failure(release, output->str, cause, error);
	return NULL;
}

/* The stand-in's module has the whole runtime, so it records every import that a part can have. */
static GVariant *list_imports(const struct release *release, const char *work, GError **error)
{
	g_autofree char *path = g_build_filename(work, KBUILD_MODULE ".ko", NULL);
	g_autoptr(GBytes) module = file_read(path, error);
	g_autoptr(GBytes) versions = module ? kernel_read_symbol_versions(release, error) : NULL;

	if (!versions)
		return NULL;

	g_autoptr(GPtrArray) imports = elf_image_imports(module);

	for (guint i = imports->len; i--;)
		if (!kernel_exports(versions, imports->pdata[i]))
			g_ptr_array_remove_index_fast(imports, i);
	return g_variant_ref_sink(g_variant_new_strv((const char **)imports->pdata, imports->len));
}

static GVariant *pack_entry(const struct release *release, const char *work, GVariant *broken_parts,
			    GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GVariant) recipe = g_variant_ref_sink(recipe_record(work, names));
	g_autoptr(GVariant) imports = list_imports(release, work, error);
	g_auto(GVariantBuilder) files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(say)"));

	if (!imports)
		return NULL;
	g_ptr_array_add(names, g_strdup(KBUILD_ARCHIVE));
	g_ptr_array_add(names, g_strdup(KBUILD_FEATURES));
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(work, names->pdata[i], NULL);
		g_autoptr(GBytes) contents = file_read(path, error);

		if (!contents)
			return NULL;
		g_variant_builder_add(
			&files, "(s@ay)", names->pdata[i],
			g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, contents, TRUE));
	}
	return g_variant_ref_sink(g_variant_new("(@" RECIPE_TYPE "@" BROKEN_PARTS_TYPE "@asa(say))",
						recipe, broken_parts, imports, &files));
}

static bool store_entry(const char *path, GVariant *entry, GError **error)
{
	g_autoptr(GBytes) contents = g_variant_get_data_as_bytes(entry);

	return cache_store(path, contents, CACHED_RUNTIMES, error);
}

/* Returns NULL for an entry that is missing or damaged. */
static GVariant *load_entry(const char *path)
{
	g_autoptr(GBytes) file = cache_has(path) ? file_read(path, NULL) : NULL;

	return file ? g_variant_ref_sink(
			      g_variant_new_from_bytes(G_VARIANT_TYPE(ENTRY_TYPE), file, FALSE)) :
		      NULL;
}

static GVariant *build_entry(struct release *release, const char *path, GError **error)
{
	g_autofree char *work = scratch_create(error);
	g_autoptr(GVariant) entry = NULL;

	if (!work)
		return NULL;

	g_autoptr(GVariant) broken_parts = compile_runtime(release, work, error);

	if (broken_parts)
		entry = pack_entry(release, work, broken_parts, error);
	scratch_remove();
	return entry && store_entry(path, entry, error) ? g_steal_pointer(&entry) : NULL;
}

static GVariant *load_or_build_entry(struct release *release, const char *path, GError **error)
{
	GVariant *entry = load_entry(path);

	if (entry)
		return entry;

	auto_close int claim = cache_claim(path, "building the runtime");

	return load_entry(path) ?: build_entry(release, path, error);
}

bool runtime_unpack(struct release *release, const char *key, const char *work,
		    struct built_runtime *runtime, GError **error)
{
	g_autofree char *path = cache_path("runtime", key, error);
	g_autoptr(GVariant) entry = path ? load_or_build_entry(release, path, error) : NULL;
	g_autoptr(GVariant) files = NULL;

	if (!entry)
		return false;
	g_variant_get(entry, "(@" RECIPE_TYPE "@" BROKEN_PARTS_TYPE "^as@a(say))", &runtime->recipe,
		      &runtime->broken_parts, &runtime->imports, &files);
	for (size_t i = 0; i < g_variant_n_children(files); i++) {
		g_autoptr(GVariant) contents = NULL;
		const char *name;

		g_variant_get_child(files, i, "(&s@ay)", &name, &contents);

		g_autofree char *target = g_build_filename(work, name, NULL);

		if (!file_replace(target, g_variant_get_data(contents),
				  g_variant_get_size(contents), error))
			return false;
	}
	return true;
}

void built_runtime_deinit(struct built_runtime *runtime)
{
	g_clear_pointer(&runtime->recipe, g_variant_unref);
	g_clear_pointer(&runtime->broken_parts, g_variant_unref);
	g_clear_pointer(&runtime->imports, g_strfreev);
}
