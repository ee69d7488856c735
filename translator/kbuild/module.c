// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/kbuild/module.h"

#include "lib/base/cache.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/cli/memory_limit.h"
#include "lib/base/scratch.h"
#include "lib/kernel/module_image.h"
#include "lib/kernel/running.h"
#include "translator/kbuild/compiler_errors.h"
#include "translator/kbuild/kbuild.h"
#include "translator/kbuild/keys.h"
#include "translator/kbuild/runtime.h"
#include "translator/kbuild/signing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
	CACHED_MODULES = 512
};

struct build {
	struct compilation *compilation;
	const struct options *options;
	struct release *release;
	const GString *code;
	bool has_embedded;
	const struct runtime_sources *sources;
	char *work;
	struct runtime *runtime;
	struct signing_key signing; /* its key is NULL if the module is to be unsigned */
	GString *output; /* of the tools */
};

static GBytes *read_result(const struct build *build, GError **error)
{
	g_autofree char *path = g_build_filename(build->work, KBUILD_MODULE ".ko", NULL);

	return file_read(path, error);
}

/*
 * Selects the parts of the runtime that an object in the temporary folder needs. Fails if the
 * script needs a part or an export that this kernel lacks.
 */
static bool select_parts(const struct build *build, const char *object_name, GError **error)
{
	g_autofree char *path = g_build_filename(build->work, object_name, NULL);
	g_autoptr(GBytes) object = file_read(path, NULL);
	g_autofree char *missing = NULL;

	/* A tool that made no object has failed, which the caller reports. */
	if (object && !runtime_select(build->runtime, object, &missing, error))
		return false;
	/* A missing export that embedded C uses is reported later, as an error in that C. */
	return !missing || build->has_embedded ||
	       fail(error,
		    "the script needs the function %s, which kernel %s does not export to modules",
		    missing, build->release->name);
}

/* The tools' output is about C that the user never wrote, so it is shown only under -vv. */
static void explain_failure(const struct build *build, const GError *cause, GError **error)
{
	if (build->options->run.verbosity > 1)
		fputs(build->output->str, stderr);
	if (g_regex_match_simple(
		    "^\\S.*(out of memory( allocating|$)|memory exhausted|Cannot allocate memory)",
		    build->output->str, G_REGEX_RAW | G_REGEX_MULTILINE, 0)) {
		fail(error,
		     "a script may take %" PRIu64
		     " GB to compile, and the compiler ran out of memory: " MEMORY_LIMIT_HINT,
		     memory_limit_bytes() >> 30);
		return;
	}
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

/* Links the script with an archive of the parts that are compiled so far. */
static bool run_make(const struct build *build, GError **cause)
{
	/*
	 * kbuild puts the archive before the script's object, and only in a group is it searched
	 * again. gcc is to report a column in bytes, as it does unasked before version 11.
	 */
	static const char rules[] =
		"ldflags-y := --undefined=init_module --start-group $(obj)/runtime.a\n"
		"ccflags-$(CONFIG_CC_IS_GCC) += $(call cc-option,-fdiagnostics-column-unit=byte)\n"
		"$(obj)/" KBUILD_MODULE ".o $(obj)/" KBUILD_SCRIPT ".o: | $(obj)/runtime.a\n"
		"$(obj)/runtime.a: $(wildcard $(obj)/" KBUILD_PARTS "/*.o)\n"
		"\t@rm -f $@ && $(AR) qcs $@ $^\n";
	g_autofree char *linked = g_build_filename(build->work, KBUILD_MODULE ".o", NULL);

	/* kbuild does not know that the linked object depends on the archive. */
	unlink(linked);
	g_string_truncate(build->output, 0);
	return runtime_write_compiled(build->runtime, cause) &&
	       kbuild_run(build->release, build->work, rules, build->options->make_settings,
			  memory_limit_bytes(), build->output, cause);
}

/*
 * Only make's result shows which parts the script needs, so it runs again if one was lacking. A
 * failure of make itself goes to `cause`, and is not a failure of this function.
 */
static bool make_with_parts(const struct build *build, GError **cause, GError **error)
{
	size_t part_count;

	do {
		part_count = runtime_part_count(build->runtime);
		g_clear_error(cause);
		run_make(build, cause);
		if (!select_parts(build, KBUILD_MODULE ".o", error))
			return false;
	} while (runtime_part_count(build->runtime) > part_count);
	return true;
}

/*
 * Makes the module with only the names that embedded C had in Spile's first release, since the
 * script may define one of the others itself. If that fails too, the first failure stands.
 */
static bool make_with_basic_c(const struct build *build)
{
	g_autofree char *source = g_build_filename(build->work, KBUILD_SCRIPT ".c", NULL);
	g_autofree char *code = g_strconcat("#define SPILE_BASIC_C\n", build->code->str, NULL);
	g_autoptr(GString) output = g_string_new(NULL);
	g_autoptr(GError) cause = NULL;
	struct build again = *build;

	again.output = output;
	if (build->options->run.verbosity)
		notice("the embedded C does not build, so trying it with only the basic names");
	return file_replace(source, code, strlen(code), NULL) &&
	       make_with_parts(&again, &cause, NULL) && !cause;
}

static GBytes *build_with_make(const struct build *build, const char *reason, GError **error)
{
	g_autoptr(GError) cause = NULL;

	if (build->options->run.verbosity)
		notice("building with make, which is slower, because %s", reason);
	if (!runtime_sources_stage(build->sources, build->work, false, error) ||
	    !make_with_parts(build, &cause, error))
		return NULL;
	if (!cause || (build->has_embedded && make_with_basic_c(build)))
		return read_result(build, error);
	explain_failure(build, cause, error);
	return NULL;
}

static bool replay(const struct build *build, enum recipe_step step, GError **error)
{
	g_autoptr(GError) cause = NULL;

	if (runtime_replay(build->runtime, step, build->output, &cause))
		return true;
	explain_failure(build, cause, error);
	return false;
}

static GBytes *build_by_recipe(const struct build *build, GError **error)
{
	if (build->has_embedded)
		return build_with_make(build, "the script has embedded C", error);
	if (build->options->make_settings->len)
		return build_with_make(build, "-B was given", error);
	if (!runtime_has_recipe(build->runtime))
		return build_with_make(build, "this kernel's build commands are not understood",
				       error);
	if (!replay(build, RECIPE_COMPILE_SCRIPT, error) ||
	    !select_parts(build, KBUILD_SCRIPT ".o", error))
		return NULL;
	if (!runtime_write_checksums(build->runtime, build->output, NULL))
		return build_with_make(build, "modpost failed without it", error);
	return runtime_write_selected(build->runtime, error) && replay(build, RECIPE_LINK, error) &&
			       replay(build, RECIPE_FINISH, error) ?
		       read_result(build, error) :
		       NULL;
}

static GBytes *build_in_work(struct build *build, GError **error)
{
	g_autofree char *source = g_build_filename(build->work, KBUILD_SCRIPT ".c", NULL);
	g_autoptr(runtime_owner) runtime = build->runtime = runtime_open(
		build->release, build->sources, build->work, build->options->run.verbosity, error);

	return runtime && file_replace(source, build->code->str, build->code->len, error) ?
		       build_by_recipe(build, error) :
		       NULL;
}

static GBytes *build_afresh(struct build *build, GError **error)
{
	g_autofree char *work = build->work = scratch_create(error);

	if (!work)
		return NULL;

	GBytes *image = build_in_work(build, error);

	if (build->options->keep_temporary) {
		scratch_keep();
		notice("kept the temporary folder %s", work);
	} else {
		scratch_remove();
	}
	return image;
}

/*
 * Whether the cache must be passed over. A header of the user's own is an input that the key does
 * not cover.
 */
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

	digest_add_string(digest, build->sources->whole_key);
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

/* Root's module for this machine is signed unasked, if the kernel would take no other. */
static bool choose_key(struct build *build, GError **error)
{
	const struct options *options = build->options;
	g_autoptr(GError) cause = NULL;

	build->signing =
		(struct signing_key){ options->signing_key, options->signing_certificate, NULL };
	if (options->signing_key || geteuid() || !build->release->running ||
	    options->run.in_guest || !running_kernel_signature_rule())
		return true;
	if (keys_find_enrolled(build->release, &build->signing, &cause)) {
		if (options->run.verbosity)
			notice("signing with %s key, %s", build->signing.owner, build->signing.key);
		return true;
	}
	if (options->last_pass == PASS_RUN)
		return fail(error, "%s", cause->message);
	if (!options->run.hide_warnings)
		notice("warning: the module is not signed, though %s", cause->message);
	return true;
}

/*
 * The name to give the module, or NULL to keep its own. spile-run cannot rename a signed module, so
 * one whose name is taken gets another here.
 */
static char *choose_name(const struct build *build, GBytes *image)
{
	g_autofree char *name = module_image_name(image);
	g_autofree char *loaded = g_build_filename("/sys/module", name, NULL);

	if (build->options->module_name)
		return g_strdup(build->options->module_name);
	return build->options->last_pass == PASS_RUN && !access(loaded, F_OK) ?
		       g_strdup_printf("%s_%d", name, getpid()) :
		       NULL;
}

/* Gives the module its final name and its signature, if it is to have them. Takes over `given`. */
static GBytes *finish(const struct build *build, GBytes *given, char **path, GError **error)
{
	const struct options *options = build->options;
	g_autoptr(GBytes) image = given;
	g_autofree char *cached = g_steal_pointer(path);
	g_autofree char *name = choose_name(build, image);
	g_autoptr(GBytes) named =
		name ? module_image_rename(image, name, error) : g_bytes_ref(image);
	g_autoptr(GBytes) result = !named ? NULL :
				   build->signing.key ?
					    module_sign(named, build->release, build->signing.key,
							build->signing.certificate, error) :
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

	if (!release_require_headers(compilation->release, error) ||
	    !release_require_traceable(compilation->release, error))
		return NULL;

	g_autoptr(runtime_sources_owner) sources =
		runtime_sources_read(compilation->release, error);

	if (!sources)
		return NULL;

	g_autoptr(GString) output = g_string_new(NULL);
	struct build build = { .compilation = compilation,
			       .options = options,
			       .release = compilation->release,
			       .code = generated.code,
			       .has_embedded = generated.has_embedded,
			       .sources = sources,
			       .output = output };
	GBytes *image = choose_key(&build, error) ? find_or_build(&build, path, error) : NULL;

	return image && (options->module_name || build.signing.key) ?
		       finish(&build, image, path, error) :
		       image;
}
