// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/kbuild/headers.h"

#include "lib/base/cache.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/scratch.h"
#include "translator/kbuild/kbuild.h"
#include "translator/kbuild/sources.h"

#include <string.h>

#define DEBUG_FLAGS "-g", "-fno-eliminate-unused-debug-types"

enum {
	CACHED_HEADERS = 64
};

static bool compile_in(struct compilation *compilation, const char *work, const char *headers,
		       bool for_kernel, GString *output, GError **error)
{
	g_autofree char *source = g_build_filename(work, KBUILD_SCRIPT ".c", NULL);
	g_autofree char *flags = g_strjoin(" ", "ccflags-y +=", DEBUG_FLAGS, "\n", NULL);
	g_autoptr(GString) text = g_string_new(headers);

	g_string_replace(text, "<", "\n#include <", 0);
	g_string_append(text, for_kernel ?
				      "\n#include <linux/module.h>\nMODULE_LICENSE(\"GPL\");\n" :
				      "\nint spile_headers;\n");
	if (!file_replace(source, text->str, text->len, error))
		return false;
	if (for_kernel)
		return kbuild_run(compilation->release, work, flags, NULL, 0, output, error);
	return spawn_and_wait(
		&(struct spawn){ .argv = (const char *const[]){ "cc", "-D_GNU_SOURCE", DEBUG_FLAGS,
								"-c", source, NULL },
				 .folder = work },
		output, error);
}

static bool compile_to(struct compilation *compilation, const char *name, const char *path,
		       GError **error)
{
	const bool for_kernel = *name != '<';
	g_autofree char *work = scratch_create(error);
	g_autofree char *object = work ? g_build_filename(work, KBUILD_SCRIPT ".o", NULL) : NULL;
	g_autoptr(GString) output = g_string_new(NULL);
	g_autoptr(GError) cause = NULL;

	if (!work)
		return false;

	g_autoptr(GBytes) built =
		compile_in(compilation, work, strchr(name, '<'), for_kernel, output, &cause) ?
			file_read(object, &cause) :
			NULL;
	const bool compiled = built && cache_store(path, built, CACHED_HEADERS, &cause);
	const char *diagnostic = strstr(output->str, "error: ");

	scratch_remove();
	if (compiled)
		return true;
	diagnostic = diagnostic ? diagnostic + strlen("error: ") : cause->message;
	return fail(error, "cannot compile %s: %.*s", name, (int)strcspn(diagnostic, "\n"),
		    diagnostic);
}

/*
 * The configuration's key tells when the kernel's headers have changed. Nothing does for a
 * program's headers, so those are compiled at each run.
 */
struct binary *compile_headers(struct compilation *compilation, const char *name, GError **error)
{
	const bool for_kernel = *name != '<';

	LIST_FOR_EACH(known, compilation->binaries->all)
		if (!strcmp(known->name, name))
			return known;
	if (!g_regex_match_simple("^(kernel)?(<[\\w./+-]+>)+$", name, 0, 0)) {
		fail(error,
		     "'%s' is not a list of headers, such as \"<sys/time.h>\" or \"kernel<linux/sched.h>\"",
		     name);
		return NULL;
	}

	g_autoptr(runtime_sources_owner) sources =
		for_kernel ? runtime_sources_read(compilation->release, error) : NULL;

	if (for_kernel && !sources)
		return NULL;

	struct digest *digest = digest_create();

	digest_add_string(digest, sources ? sources->configuration_key : "");
	digest_add_string(digest, name);

	g_autofree char *key = digest_finish(digest);
	g_autofree char *path = cache_path("headers", key, error);

	if (!path ||
	    (!(for_kernel && cache_has(path)) && !compile_to(compilation, name, path, error)))
		return NULL;
	return binary_set_add(compilation->binaries, for_kernel ? BINARY_MODULE : BINARY_USER, name,
			      path);
}
