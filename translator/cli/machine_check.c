// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/cli/machine_check.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/distribution/distribution.h"
#include "lib/kernel/kernel.h"
#include "lib/kernel/running.h"
#include "translator/kbuild/keys.h"
#include "translator/kbuild/runtime.h"

#include <stdio.h>
#include <unistd.h>

/* A check returns what it found, or NULL with an error that says what to do. */
typedef const char *check(struct binary_set *set, GError **error);

static const char *check_kernel(struct binary_set *set, GError **error)
{
	return running_kernel_takes_modules(error) &&
			       release_require_traceable(set->release, error) ?
		       set->release->name :
		       NULL;
}

/* Only building the runtime shows that the headers and the compiler work together. */
static const char *check_building(struct binary_set *set, GError **error)
{
	g_autofree char *text = runtime_build_whole(set->release, false, error);

	return text ? arena_printf(set->arena, "%s", text) : NULL;
}

static const char *check_types(struct binary_set *set, GError **error)
{
	if (kernel_debug_image(set))
		return "the debug package is installed";

	g_autofree char *package = distribution_package(PACKAGE_KERNEL_DEBUG, set->release->name);

	if (kernel_btf(set->kernel, NULL))
		return arena_printf(set->arena,
				    "BTF; for the kernel's lines and locals too, install %s",
				    package);
	fail(error, "the kernel has no BTF to describe its types: install %s", package);
	return NULL;
}

static const char *check_signing(struct binary_set *set, GError **error)
{
	const char *rule = running_kernel_signature_rule();
	struct signing_key key;

	if (!rule)
		return "not needed";
	if (geteuid()) {
		fail(error, "%s: run 'sudo spile --check' to look for an enrolled key", rule);
		return NULL;
	}
	return keys_find_enrolled(set->release, &key, error) ?
		       arena_printf(set->arena, "with %s key, %s", key.owner, key.key) :
		       NULL;
}

bool check_machine(void)
{
	static const struct {
		const char *name;
		check *run;
	} checks[] = { { "kernel", check_kernel },
		       { "building", check_building },
		       { "types", check_types },
		       { "signing", check_signing } };
	g_autoptr(release_owner) running = release_find(NULL, NULL);
	struct arena *arena = arena_create();
	struct binary_set *set = kernel_binary_set_create(arena, running);
	bool ok = true;

	for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
		g_autoptr(GError) error = NULL;
		const char *found = checks[i].run(set, &error);

		printf("%-8s  %s: %s\n", checks[i].name, error ? "NO" : "ok",
		       error ? error->message : found);
		ok &= !error;
		/* Nothing else is worth mending for a kernel that can take no module. */
		if (error && checks[i].run == check_kernel)
			break;
	}
	puts(!ok       ? "This machine cannot be traced until that is put right." :
	     geteuid() ? "This machine can be traced, with sudo." :
			 "This machine can be traced.");
	binary_set_destroy(set);
	arena_destroy(arena);
	return ok;
}
