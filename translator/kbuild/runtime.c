// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/kbuild/runtime.h"

#include "lib/base/cache.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/scratch.h"
#include "lib/elf/elf_image.h"
#include "translator/kbuild/kbuild.h"
#include "translator/kbuild/part_compiler.h"

#include <string.h>

/* For each part that has been tried, by its source's digest: its error or "", and its object. */
#define PARTS_TYPE "a{s(sv)}"
/* The imports that have checksums, and the object that holds those. */
#define CHECKSUMS_TYPE "(asay)"
#define ENTRY_TYPE "(" PARTS_TYPE CHECKSUMS_TYPE ")"

struct runtime {
	struct configuration configuration;
	struct parts parts;
	char *path; /* of the cache entry */
	bool is_verbose;
	GHashTable *checked_imports; /* those that `checksums` has */
	GBytes *checksums; /* empty until modpost has run */
	GHashTable *exports; /* the kernel's, read only if an import is not a checked one */
	GBytes *script; /* the object for which parts are selected */
};

static GHashTable *name_set_create(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void load_part(struct parts *parts, struct part *part, GVariant *results)
{
	g_autoptr(GVariant) object = NULL;
	const char *reason;

	if (!g_variant_lookup(results, part->source->digest, "(&sv)", &reason, &object))
		return;

	g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(object);

	if (*reason)
		part_set_broken(part, reason);
	else
		parts_set_compiled(parts, part, bytes);
}

/* Takes what the cache has now. Another process may have added to it since the last time. */
static void load_entry(struct runtime *runtime)
{
	g_autoptr(GVariant) entry = kbuild_load_entry(runtime->path, ENTRY_TYPE);
	g_autoptr(GVariant) results = NULL;
	g_autoptr(GVariant) checksums = NULL;
	g_autofree const char **imports = NULL;

	if (!entry)
		return;
	g_variant_get(entry, "(@" PARTS_TYPE "(^a&s@ay))", &results, &imports, &checksums);
	for (size_t i = 0; i < runtime->parts.count; i++)
		if (runtime->parts.all[i].state == PART_UNTRIED)
			load_part(&runtime->parts, &runtime->parts.all[i], results);
	g_hash_table_remove_all(runtime->checked_imports);
	for (const char **import = imports; *import; import++)
		g_hash_table_add(runtime->checked_imports, g_strdup(*import));
	g_bytes_unref(runtime->checksums);
	runtime->checksums = g_variant_get_data_as_bytes(checksums);
}

static GVariant *bytes_as_variant(GBytes *bytes)
{
	return g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, TRUE);
}

static bool store_entry(const struct runtime *runtime, GError **error)
{
	g_auto(GVariantBuilder) results = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(PARTS_TYPE));
	g_autofree void **imports = g_hash_table_get_keys_as_array(runtime->checked_imports, NULL);
	g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);

	for (size_t i = 0; i < runtime->parts.count; i++) {
		const struct part *part = &runtime->parts.all[i];

		/* A variant is aligned to eight bytes, as libelf needs an object to be. */
		if (part->state != PART_UNTRIED)
			g_variant_builder_add(&results, "{s(sv)}", part->source->digest,
					      part->reason ?: "",
					      bytes_as_variant(part->object ?: nothing));
	}

	g_autoptr(GVariant) entry =
		g_variant_ref_sink(g_variant_new("(" PARTS_TYPE "(^as@ay))", &results, imports,
						 bytes_as_variant(runtime->checksums)));

	return kbuild_store_entry(runtime->path, entry, error);
}

struct runtime *runtime_open(struct release *release, const struct runtime_sources *sources,
			     const char *work, bool is_verbose, GError **error)
{
	g_autoptr(runtime_owner) runtime = g_new(struct runtime, 1);

	*runtime = (struct runtime){
		.configuration = { .release = release, .sources = sources, .work = work },
		.path = cache_path(KBUILD_CACHE, sources->headers_key, error),
		.is_verbose = is_verbose,
		.checked_imports = name_set_create(),
		.checksums = g_bytes_new(NULL, 0),
	};
	parts_init(&runtime->parts, sources);
	if (!runtime->path || !configuration_unpack(&runtime->configuration, error))
		return NULL;
	load_entry(runtime);
	return g_steal_pointer(&runtime);
}

void runtime_close(struct runtime *runtime)
{
	configuration_deinit(&runtime->configuration);
	parts_deinit(&runtime->parts);
	g_hash_table_unref(runtime->checked_imports);
	g_bytes_unref(runtime->checksums);
	g_clear_pointer(&runtime->exports, g_hash_table_unref);
	g_clear_pointer(&runtime->script, g_bytes_unref);
	g_free(runtime->path);
	g_free(runtime);
}

bool runtime_has_recipe(const struct runtime *runtime)
{
	return recipe_is_usable(runtime->configuration.recipe);
}

static bool replay(const struct runtime *runtime, enum recipe_step step, const char *part,
		   GString *output, GError **error)
{
	const struct configuration *configuration = &runtime->configuration;

	return replay_run(&(struct replay){ .recipe = configuration->recipe,
					    .release = configuration->release,
					    .work = configuration->work,
					    .step = step,
					    .part = part,
					    .output = output },
			  error);
}

bool runtime_replay(const struct runtime *runtime, enum recipe_step step, GString *output,
		    GError **error)
{
	return replay(runtime, step, NULL, output, error);
}

/* Each line of Module.symvers has a checksum, a symbol and more, with tabs between them. */
static bool read_exports(struct runtime *runtime, GError **error)
{
	g_autofree char *path = g_build_filename(runtime->configuration.release->build_folder,
						 "Module.symvers", NULL);
	g_autofree char *text = NULL;

	if (runtime->exports)
		return true;
	if (!g_file_get_contents(path, &text, NULL, error))
		return false;
	runtime->exports = name_set_create();
	for (const char *at = text; (at = strchr(at, '\t')); at = strchrnul(at, '\n')) {
		at++;
		g_hash_table_add(runtime->exports, g_strndup(at, strcspn(at, "\t\n")));
	}
	return true;
}

/* Selects the parts, and returns the imports that are left and are not in the set. */
static GArray *imports_outside(struct runtime *runtime, GHashTable *set)
{
	GArray *imports = parts_select(&runtime->parts, runtime->script);

	for (guint i = imports->len; i--;)
		if (g_hash_table_contains(set, g_array_index(imports, struct import, i).symbol))
			g_array_remove_index(imports, i);
	return imports;
}

static bool lacks_checksums(struct runtime *runtime)
{
	g_autoptr(GArray) unchecked = imports_outside(runtime, runtime->checked_imports);

	return unchecked->len;
}

static struct part *choose_needed(void *data)
{
	struct runtime *runtime = data;
	g_autoptr(GArray) undefined = imports_outside(runtime, runtime->exports);
	struct part *part = NULL;

	for (guint i = 0; !part && i < undefined->len; i++)
		part = parts_guess_definer(&runtime->parts,
					   &g_array_index(undefined, struct import, i));
	return part;
}

static struct part *choose_any(void *data)
{
	struct runtime *runtime = data;

	for (size_t i = 0; i < runtime->parts.count; i++)
		if (runtime->parts.all[i].state == PART_UNTRIED)
			return &runtime->parts.all[i];
	return NULL;
}

size_t runtime_part_count(const struct runtime *runtime)
{
	size_t count = 0;

	for (size_t i = 0; i < runtime->parts.count; i++)
		count += runtime->parts.all[i].state == PART_COMPILED;
	return count;
}

static bool add_parts(struct runtime *runtime, part_chooser *choose, GError **error)
{
	if (!choose(runtime))
		return true;

	auto_close int claim = cache_claim(runtime->path, KBUILD_TASK);

	load_entry(runtime);
	if (!choose(runtime))
		return true;

	const size_t before = runtime_part_count(runtime);

	if (!compile_parts(&runtime->configuration, &runtime->parts, choose, runtime, error))
		return false;
	if (runtime->is_verbose)
		notice("compiled %zu more of the runtime's %zu parts",
		       runtime_part_count(runtime) - before, runtime->parts.count);
	return store_entry(runtime, error);
}

bool runtime_select(struct runtime *runtime, GBytes *object, char **missing, GError **error)
{
	g_clear_pointer(&runtime->script, g_bytes_unref);
	runtime->script = g_bytes_ref(object);
	*missing = NULL;
	if (!lacks_checksums(runtime))
		return true;
	if (!read_exports(runtime, error) || !add_parts(runtime, choose_needed, error))
		return false;

	g_autoptr(GArray) undefined = imports_outside(runtime, runtime->exports);

	for (guint i = 0; i < undefined->len; i++) {
		const struct part *broken =
			parts_blame(&runtime->parts, &g_array_index(undefined, struct import, i));

		if (broken)
			return fail(
				error,
				"the script needs %s, a part of Spile that does not compile for kernel %s: %s",
				broken->source->name, runtime->configuration.release->name,
				broken->reason);
	}
	if (undefined->len)
		*missing = g_strdup(g_array_index(undefined, struct import, 0).symbol);
	return true;
}

static char *path_in_work(const struct runtime *runtime, const char *name)
{
	return g_build_filename(runtime->configuration.work, name, NULL);
}

static GBytes *read_in_work(const struct runtime *runtime, const char *name, GError **error)
{
	g_autofree char *path = path_in_work(runtime, name);

	return file_read(path, error);
}

static bool write_in_work(const struct runtime *runtime, const char *name, GBytes *contents,
			  GError **error)
{
	g_autofree char *path = path_in_work(runtime, name);

	return file_replace_bytes(path, contents, error);
}

/* Writes the objects, and the arguments that link them with script.o after `options`. */
static bool write_parts(const struct runtime *runtime, bool only_selected, const char *options,
			GError **error)
{
	const char *work = runtime->configuration.work;
	g_autofree char *path = path_in_work(runtime, RECIPE_LINK_ARGUMENTS);
	g_autoptr(GString) arguments = g_string_new(options);

	g_string_append_printf(arguments, "%s/" KBUILD_SCRIPT ".o\n", work);
	for (size_t i = 0; i < runtime->parts.count; i++) {
		const struct part *part = &runtime->parts.all[i];

		if (only_selected ? !part->is_selected : part->state != PART_COMPILED)
			continue;

		g_autofree char *flat = g_strdelimit(g_strdup(part->source->name), "/", '-');
		g_autofree char *name = g_strconcat(KBUILD_PARTS "/", flat, ".o", NULL);

		g_string_append_printf(arguments, "%s/%s\n", work, name);
		if (!write_in_work(runtime, name, part->object, error))
			return false;
	}
	return file_replace(path, arguments->str, arguments->len, error);
}

bool runtime_write_selected(const struct runtime *runtime, GError **error)
{
	return write_parts(runtime, true, "", error);
}

bool runtime_write_compiled(const struct runtime *runtime, GError **error)
{
	return write_parts(runtime, false, "", error);
}

/*
 * Gives modpost the script, every compiled part and the imports that had checksums before, so that
 * its result serves the earlier scripts too. It also reads a list of objects for the checksums of
 * what they export, which is nothing.
 */
static bool run_modpost(const struct runtime *runtime, GString *output, GError **error)
{
	g_autofree void **imports = g_hash_table_get_keys_as_array(runtime->checked_imports, NULL);
	g_autofree char *object_list = path_in_work(runtime, KBUILD_MODULE ".mod");
	g_autoptr(GString) options = g_string_new(NULL);

	for (void **import = imports; *import; import++)
		g_string_append_printf(options, "--undefined=%s\n", (const char *)*import);
	return write_parts(runtime, false, options->str, error) &&
	       runtime_replay(runtime, RECIPE_LINK, output, error) &&
	       file_replace(object_list, "\n", 1, error) &&
	       runtime_replay(runtime, RECIPE_MODPOST, output, error) &&
	       configuration_unpack_headers(&runtime->configuration, false, error) &&
	       replay(runtime, RECIPE_COMPILE_PART, KBUILD_MODULE ".mod.c", output, error);
}

/* The caller has claimed the entry. */
static bool renew_checksums(struct runtime *runtime, GString *output, GError **error)
{
	if (!read_exports(runtime, error) || !run_modpost(runtime, output, error))
		return false;

	g_autoptr(GBytes) linked = read_in_work(runtime, KBUILD_MODULE ".o", error);
	GBytes *checksums = linked ? read_in_work(runtime, RECIPE_CHECKSUMS, error) : NULL;

	if (!checksums)
		return false;

	g_autoptr(GPtrArray) imports = elf_image_imports(linked);

	g_bytes_unref(runtime->checksums);
	runtime->checksums = checksums;
	g_hash_table_remove_all(runtime->checked_imports);
	for (guint i = 0; i < imports->len; i++)
		if (g_hash_table_contains(runtime->exports, imports->pdata[i]))
			g_hash_table_add(runtime->checked_imports, g_strdup(imports->pdata[i]));
	return store_entry(runtime, error);
}

bool runtime_write_checksums(struct runtime *runtime, GString *output, GError **error)
{
	if (lacks_checksums(runtime)) {
		auto_close int claim = cache_claim(runtime->path, KBUILD_TASK);

		load_entry(runtime);
		if (lacks_checksums(runtime))
			return renew_checksums(runtime, output, error);
	}
	return write_in_work(runtime, RECIPE_CHECKSUMS, runtime->checksums, error);
}

/* Whether a compiled part has an import from the kernel that has no checksum yet. */
static bool any_part_lacks_checksums(const struct runtime *runtime)
{
	for (size_t i = 0; i < runtime->parts.count; i++) {
		GBytes *object = runtime->parts.all[i].object;
		g_autoptr(GPtrArray) imports = object ? elf_image_imports(object) : NULL;

		for (guint j = 0; imports && j < imports->len; j++)
			if (g_hash_table_contains(runtime->exports, imports->pdata[j]) &&
			    !g_hash_table_contains(runtime->checked_imports, imports->pdata[j]))
				return true;
	}
	return false;
}

static bool add_all_checksums(struct runtime *runtime, GError **error)
{
	g_autofree char *script = path_in_work(runtime, KBUILD_SCRIPT ".c");
	g_autoptr(GString) output = g_string_new(NULL);
	g_autoptr(GError) cause = NULL;

	if (!read_exports(runtime, error))
		return false;
	if (!runtime_has_recipe(runtime) || !any_part_lacks_checksums(runtime))
		return true;

	auto_close int claim = cache_claim(runtime->path, KBUILD_TASK);

	load_entry(runtime);
	return (file_replace(script, "", 0, &cause) &&
		runtime_replay(runtime, RECIPE_COMPILE_SCRIPT, output, &cause) &&
		renew_checksums(runtime, output, &cause)) ||
	       configuration_blame_tools(runtime->configuration.release, output->str, cause, error);
}

static char *describe(const struct parts *parts)
{
	GString *text = g_string_new("modules can be built");
	const char *separator = ", but not those that need ";

	for (size_t i = 0; i < parts->count; i++)
		if (parts->all[i].state == PART_BROKEN) {
			g_string_append_printf(text, "%s%s", separator, parts->all[i].source->name);
			separator = ", ";
		}
	return g_string_free(text, FALSE);
}

char *runtime_build_whole(struct release *release, bool is_verbose, GError **error)
{
	g_autoptr(runtime_sources_owner) sources = release_require_headers(release, error) ?
							   runtime_sources_read(release, error) :
							   NULL;
	g_autofree char *work = sources ? scratch_create(error) : NULL;

	if (!work)
		return NULL;

	g_autoptr(runtime_owner) runtime = runtime_open(release, sources, work, is_verbose, error);
	const bool built = runtime && add_parts(runtime, choose_any, error) &&
			   add_all_checksums(runtime, error);

	scratch_remove();
	return built ? describe(&runtime->parts) : NULL;
}
