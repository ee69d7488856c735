/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A kernel that is installed, or was fetched into the cache: its headers, image and modules. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct release {
	char *name; /* as `uname -r` prints it */
	char *root; /* the tree that it was found in: see roots.h */
	char *build_folder; /* may be missing: see release_require_headers() */
	char *modules_folder;
	char *image; /* NULL when none is installed */
	bool running; /* it has the name of the kernel that this process runs on */
	const struct arch *arch; /* the processor that it is built for */
	GHashTable *config; /* read on first use */
};

/*
 * Finds a kernel. `wanted` is a release, the start of one ("6.12" means the newest 6.12, and
 * "6.12-rt" that flavour of it), the suite that it was fetched from, the path of a build tree, or
 * NULL for the running kernel.
 */
struct release *release_find(const char *wanted, GError **error);
/* The running kernel if it can be built for and booted as a guest, or else the newest that can. */
struct release *release_find_for_guest(GError **error);
void release_destroy(struct release *release);

typedef struct release release_owner;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(release_owner, release_destroy)

/* Fails, and names the package to install, unless modules can be built against the kernel. */
bool release_require_headers(const struct release *release, GError **error);
/* Fails for a kernel that was configured in a way that no module of Spile's could run on. */
bool release_require_traceable(struct release *release, GError **error);
/* Fails unless the kernel has a readable image and the 9p file system, which a guest needs. */
bool release_require_bootable(struct release *release, GError **error);

/* The folder of the compiler that was fetched with the kernel, to be freed, or NULL if none was. */
char *release_tools_folder(const struct release *release);
/* The roots that may hold the kernel's debug files. An installed kernel's can have been fetched. */
GPtrArray *release_debug_roots(const struct release *release);

/* The value of an option in the kernel's .config, without quotes, or "" if it is not set. */
const char *release_config(struct release *release, const char *option);

/*
 * Appends the paths of the named modules and of those that they depend on, in loading order and
 * without repeats. `names` ends with NULL. A built-in module needs no path.
 */
bool release_find_modules(const struct release *release, const char *const *names, GPtrArray *paths,
			  GError **error);
