#include "translator/kbuild/module.h"

#include "lib/base/cache.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/debuginfo/module_image.h"
#include "translator/kbuild/complaints.h"
#include "translator/kbuild/kbuild.h"
#include "translator/kbuild/recipe.h"
#include "translator/kbuild/runtime.h"
#include "translator/kbuild/signing.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
	CACHED_MODULES = 512
};

struct build {
	struct compilation *compilation;
	const struct options *options;
	struct release *release;
	const GString *code;
	bool has_embedded;
	char *runtime_key;
	char *work;
	GString *output; /* of the tools */
};

static GBytes *read_result(const struct build *build, GError **error)
{
	g_autofree char *path = g_build_filename(build->work, KBUILD_MODULE ".ko", NULL);

	return file_read(path, error);
}

static GBytes *build_with_make(const struct build *build, const char *reason, GError **error)
{
	/* gcc is to report a mistake where a macro is used, and in bytes. */
	static const char rules[] =
		"ldflags-y := --whole-archive $(obj)/" KBUILD_ARCHIVE " --no-whole-archive\n"
		"ccflags-$(CONFIG_CC_IS_GCC) += -ftrack-macro-expansion=0 -fdiagnostics-column-unit=byte\n";

	if (build->options->run.verbosity)
		notice("building with make, which is slower, because %s", reason);
	if (!kbuild_stage_runtime(build->work, NULL, error) ||
	    !kbuild_run(build->release, build->work, rules, build->options->make_settings, NULL,
			build->output, error))
		return NULL;
	return read_result(build, error);
}

static GBytes *build_by_recipe(const struct build *build, GVariant *recipe, GError **error)
{
	if (build->has_embedded)
		return build_with_make(build, "the script has embedded C", error);
	if (build->options->make_settings->len)
		return build_with_make(build, "-B was given", error);
	if (!g_variant_n_children(recipe))
		return build_with_make(build, "this kernel's build commands are not understood",
				       error);
	if (!recipe_replay(recipe, build->release, build->work, build->output, error))
		return NULL;

	g_autoptr(GBytes) image = read_result(build, error);
	g_autofree char *import = image ? module_image_find_unversioned_import(image) : NULL;
	g_autofree char *reason = g_strconcat("the compiler made the script call ", import, NULL);

	return import ? build_with_make(build, reason, error) : g_steal_pointer(&image);
}

/* The tools' own words are about C that the user never wrote, so they are shown only on request. */
static void explain_failure(const struct build *build, GError **error)
{
	g_autoptr(GError) cause = g_steal_pointer(error);

	if (build->options->run.verbosity > 1)
		fputs(build->output->str, stderr);
	if (build->has_embedded && report_c_errors(build->compilation, build->output->str))
		return;
	if (strstr(build->output->str, "frame-larger-than"))
		fail(error,
		     "a handler or function is too complex for the kernel's stack: split it up");
	else if (strstr(build->output->str, "No space left"))
		fail(error, "cannot build the module: there is no space left for temporary files");
	else if (build->output->len)
		fail(error,
		     "cannot build the module, which is a fault in Spile: %s (-vv shows its output)",
		     cause->message);
	else
		fail(error, "cannot build the module: %s", cause->message);
}

static GBytes *build_in_work(const struct build *build, GError **error)
{
	g_autofree char *source = g_build_filename(build->work, KBUILD_SCRIPT ".c", NULL);
	g_autoptr(GVariant) recipe =
		runtime_unpack(build->release, build->runtime_key, build->work, error);

	if (!recipe || !file_replace(source, build->code->str, build->code->len, error))
		return NULL;

	GBytes *image = build_by_recipe(build, recipe, error);

	if (!image)
		explain_failure(build, error);
	return image;
}

/* Ctrl-C ends the tools at once, and this process once it has cleaned up after them. */
static GBytes *build_afresh(struct build *build, GError **error)
{
	sigset_t interrupts, before;
	GBytes *image = NULL;

	sigemptyset(&interrupts);
	sigaddset(&interrupts, SIGINT);
	sigaddset(&interrupts, SIGTERM);
	sigaddset(&interrupts, SIGHUP);
	sigprocmask(SIG_BLOCK, &interrupts, &before);

	g_autofree char *work = build->work = scratch_create(error);

	if (work)
		image = build_in_work(build, error);
	if (work && build->options->keep_temporary)
		notice("kept the temporary folder %s", work);
	else if (work)
		tree_remove(work);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return image;
}

/* A header of the user's own is an input that the key does not cover. */
static bool must_build(const struct build *build)
{
	return build->options->keep_temporary || build->options->ignores_cache ||
	       (build->has_embedded &&
		g_regex_match_simple("#\\s*include\\s*(\"(?!runtime/kernel/)|</)", build->code->str,
				     G_REGEX_RAW, 0));
}

static GBytes *find_or_build(struct build *build, char **path, GError **error)
{
	struct digest *digest = digest_create();

	digest_add_string(digest, build->runtime_key);
	for (guint i = 0; i < build->options->make_settings->len; i++)
		digest_add_string(digest, build->options->make_settings->pdata[i]);
	digest_add(digest, build->code->str, build->code->len);

	g_autofree char *key = digest_finish(digest);
	g_autofree char *name = g_strconcat("spile_", key, NULL);
	g_autofree char *file_name = g_strconcat(name, ".ko", NULL);

	*path = cache_path("modules", file_name, error);
	if (!*path)
		return NULL;

	GBytes *cached = !must_build(build) && cache_has(*path) ? file_read(*path, NULL) : NULL;

	if (cached) {
		if (build->options->run.verbosity)
			notice("using the cached module %s", *path);
		return cached;
	}

	g_autoptr(GBytes) built = build_afresh(build, error);
	g_autoptr(GBytes) named = built ? module_image_rename(built, name, error) : NULL;

	return named && cache_store(*path, named, CACHED_MODULES, error) ? g_steal_pointer(&named) :
									   NULL;
}

/* Gives the module its own name and its signature, if it is to have them. Takes it over. */
static GBytes *finish(struct compilation *compilation, GBytes *given, char **path, GError **error)
{
	const struct options *options = compilation->options;
	g_autoptr(GBytes) image = given;
	g_autofree char *cached = g_steal_pointer(path);
	g_autoptr(GBytes) named = options->module_name ?
					  module_image_rename(image, options->module_name, error) :
					  g_bytes_ref(image);
	g_autoptr(GBytes) result =
		!named ? NULL :
		options->signing_key ?
			 module_sign(named, compilation->release, options->signing_key,
				     options->signing_certificate, error) :
			 g_bytes_ref(named);

	*path = options->module_name ?
			g_strconcat(options->module_name, ".ko", NULL) :
			g_strdup_printf("%.*s.signed.ko", (int)(strlen(cached) - strlen(".ko")),
					cached);
	return result && file_replace_bytes(*path, result, error) ? g_steal_pointer(&result) : NULL;
}

GBytes *module_build(struct compilation *compilation, struct generated generated, char **path,
		     GError **error)
{
	const struct options *options = compilation->options;

	if (!release_require_headers(compilation->release, error))
		return NULL;

	g_autofree char *key = runtime_key(compilation->release);
	g_autoptr(GString) output = g_string_new(NULL);
	struct build build = { compilation,
			       compilation->options,
			       compilation->release,
			       generated.code,
			       generated.has_embedded,
			       key,
			       NULL,
			       output };
	GBytes *image = find_or_build(&build, path, error);

	return image && (options->module_name || options->signing_key) ?
		       finish(compilation, image, path, error) :
		       image;
}
