// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/kbuild/signing.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/scratch.h"
#include "lib/base/spawn.h"

#include <unistd.h>

static bool check_readable(const char *what, const char *path, GError **error)
{
	return g_str_has_prefix(path, "pkcs11:") || !access(path, R_OK) ||
	       fail_errno(error, "--sign cannot read the %s %s", what, path);
}

static GBytes *sign_in(const char *work, GBytes *image, const char *const *start, GError **error)
{
	g_autofree char *path = g_build_filename(work, "module.ko", NULL);
	const char *const argv[] = { start[0], start[1], start[2], start[3], path, NULL };
	g_autoptr(GString) output = g_string_new(NULL);

	if (!file_replace_bytes(path, image, error))
		return NULL;
	if (spawn_and_wait(&(struct spawn){ .argv = argv, .uses_terminal = true }, output, NULL))
		return file_read(path, error);
	fail(error, "cannot sign the module with the key %s and the certificate %s:\n%s", start[2],
	     start[3], g_strchomp(output->str));
	return NULL;
}

GBytes *module_sign(GBytes *image, struct release *release, const char *key,
		    const char *certificate, GError **error)
{
	g_autofree char *tool = g_build_filename(release->build_folder, "scripts/sign-file", NULL);
	const char *hash = release_config(release, "CONFIG_MODULE_SIG_HASH");

	if (!*hash || access(tool, X_OK)) {
		fail(error, "kernel %s was built without module signatures, or its headers lack %s",
		     release->name, tool);
		return NULL;
	}

	g_autofree char *work = check_readable("key", key, error) &&
						check_readable("certificate", certificate, error) ?
					scratch_create(error) :
					NULL;
	GBytes *signed_image =
		work ? sign_in(work, image, (const char *const[]){ tool, hash, key, certificate },
			       error) :
		       NULL;

	if (work)
		scratch_remove();
	return signed_image;
}
