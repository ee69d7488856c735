#include "translator/kbuild/runtime.h"

#include "lib/base/cache.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/install.h"
#include "translator/kbuild/kbuild.h"
#include "translator/kbuild/recipe.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A cache entry is one file: the recipe and the files by name. */
#define ENTRY_TYPE "(" RECIPE_TYPE "a(say))"

/* Raise this when a change here, in kbuild.c or in recipe.c changes what an entry holds. */
#define ENTRY_VERSION "2"

enum {
	CACHED_RUNTIMES = 16
};

static const char runtime_rules[] =
	KBUILD_MODULE "-y += $(runtime)\n"
		      "always-y += " KBUILD_ARCHIVE "\n"
		      "$(obj)/" KBUILD_ARCHIVE ": $(addprefix $(obj)/,$(runtime))\n"
		      "\t@$(AR) qcs $@ $^\n";

/*
 * Parsing the kernel's headers is three quarters of the work, so gcc does it once. It takes
 * EMPTY_HEADER.gch for EMPTY_HEADER if that is the first include and the flags agree. Otherwise it
 * reads the empty file, and the build is only slower. A plugin's state would not be saved.
 */
#define EMPTY_HEADER "empty.h"
static const char precompiling_rules[] =
	"ifeq ($(CONFIG_CC_IS_GCC)$(CONFIG_GCC_PLUGINS),y)\n"
	"precompiled := $(obj)/" EMPTY_HEADER ".gch\n"
	"readers := $(addprefix $(obj)/,$(filter runtime/kernel/%,$(runtime)))\n"
	"$(readers): | $(precompiled)\n"
	"$(readers): private NOSTDINC_FLAGS += -include $(obj)/" EMPTY_HEADER "\n"
	"$(readers) $(precompiled): basename_flags := -DKBUILD_BASENAME='\"runtime\"'\n"
	"$(precompiled): part-of-module := y\n"
	"$(precompiled): modname := " KBUILD_MODULE "\n"
	"$(precompiled): $(src)/runtime/kernel/compat/precompiled.h\n"
	"\t@: >$(obj)/" EMPTY_HEADER "\n"
	"\t@$(CC) $(filter-out -include %.h,$(c_flags)) -x c-header -o $@ $< || rm -f $@\n"
	"endif\n";

/* The headers are too many to read at each start, so the files that are made from them stand in. */
char *runtime_key(const struct release *release)
{
	static const char *const kernel_files[] = { ".config", "Module.symvers",
						    "include/generated/compile.h" };
	g_autoptr(GPtrArray) sources = kbuild_list_runtime();
	struct digest *digest = digest_create();

	digest_add_string(digest, PACKAGE_VERSION " " ENTRY_VERSION);
	digest_add_string(digest, release->name);
	digest_add_string(digest, release->build_folder);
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

/* Tells compat/kernel.h which of the symbols that it asks about the kernel exports. */
static bool write_exports(const struct release *release, const char *work, GError **error)
{
	g_autofree char *symbols_path =
		g_build_filename(release->build_folder, "Module.symvers", NULL);
	g_autofree char *wanted_path =
		g_build_filename(work, "runtime/kernel/compat/exports.txt", NULL);
	g_autofree char *header_path = g_build_filename(work, "exports.h", NULL);
	g_autofree char *symbols = file_read_trimmed(symbols_path);
	g_autofree char *wanted = file_read_trimmed(wanted_path);
	g_autoptr(GString) header = g_string_new(NULL);

	if (!wanted)
		return fail(error, "Spile's runtime sources are missing: install Spile again");
	for (char *rest = wanted, *name; symbols && (name = strsep(&rest, "\n"));) {
		g_autofree char *field = g_strdup_printf("\t%s\tvmlinux\t", name);

		if (strstr(symbols, field))
			g_string_append_printf(header, "#define SPILE_EXPORTS_%s\n", name);
	}
	return file_replace(header_path, header->str, header->len, error);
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

static bool compile_runtime(struct release *release, const char *work, GError **error)
{
	g_autoptr(GPtrArray) objects = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	g_autoptr(GString) output = g_string_new(NULL);

	if (!kbuild_stage_runtime(work, objects, error) || !write_exports(release, work, error))
		return false;

	g_autofree char *list = g_strjoinv(" ", (char **)objects->pdata);
	g_autofree char *rules =
		g_strconcat("runtime := ", list, "\n", runtime_rules, precompiling_rules, NULL);
	struct progress progress = { 0, objects->len, isatty(STDERR_FILENO) };

	notice("building the runtime for kernel %s, which is done only once", release->name);

	const bool built = kbuild_run(
		release, work, rules, NULL,
		&(struct spawn){ .on_line = show_progress, .data = &progress }, output, error);

	fputs(progress.on_terminal ? "\r\033[K" : progress.done ? "\n" : "", stderr);
	if (!built)
		g_prefix_error(error, "cannot build the runtime for kernel %s:\n%s", release->name,
			       output->str);
	return built;
}

static GVariant *pack_entry(const char *work, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GVariant) recipe = g_variant_ref_sink(recipe_record(work, names));
	g_auto(GVariantBuilder) files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(say)"));

	g_ptr_array_add(names, g_strdup(KBUILD_ARCHIVE));
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(work, names->pdata[i], NULL);
		g_autoptr(GBytes) contents = file_read(path, error);

		if (!contents)
			return NULL;
		g_variant_builder_add(
			&files, "(s@ay)", names->pdata[i],
			g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, contents, TRUE));
	}
	return g_variant_ref_sink(g_variant_new("(@" RECIPE_TYPE "a(say))", recipe, &files));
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
	if (compile_runtime(release, work, error))
		entry = pack_entry(work, error);
	tree_remove(work);
	return entry && store_entry(path, entry, error) ? g_steal_pointer(&entry) : NULL;
}

GVariant *runtime_unpack(struct release *release, const char *key, const char *work, GError **error)
{
	g_autofree char *path = cache_path("runtime", key, error);
	g_autoptr(GVariant) entry =
		path ? load_entry(path) ?: build_entry(release, path, error) : NULL;

	if (!entry)
		return NULL;

	g_autoptr(GVariant) files = g_variant_get_child_value(entry, 1);

	for (size_t i = 0; i < g_variant_n_children(files); i++) {
		g_autoptr(GVariant) contents = NULL;
		const char *name;

		g_variant_get_child(files, i, "(&s@ay)", &name, &contents);

		g_autofree char *target = g_build_filename(work, name, NULL);

		if (!file_replace(target, g_variant_get_data(contents),
				  g_variant_get_size(contents), error))
			return NULL;
	}
	return g_variant_get_child_value(entry, 0);
}
