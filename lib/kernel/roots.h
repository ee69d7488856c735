/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The trees in which kernels are looked for. A root is a prefix for paths such as /boot: "" for the
 * machine itself, or a folder in the cache into which scripts/fetch-kernel has unpacked a kernel.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Lists the roots. The machine's own comes first. */
GPtrArray *roots_list(void);

/* The releases that have modules or headers in the root, the newest first. */
GPtrArray *root_list_releases(const char *root);

/* The release that scripts/fetch-kernel put in the root, or NULL if the root is not its work. */
char *root_fetched_release(const char *root);
/* As root_fetched_release(), for the root whose folder has that name, such as "sid". */
char *roots_release_named(const char *folder_name);

/* The root that a kernel's folder of modules really lies in, which may be behind a link. */
char *root_of_modules(const char *modules_folder);

/*
 * The first of the paths that exists under the root, or NULL. In each, %s stands for the release.
 */
char *root_find(const char *root, const char *release, const char *const *paths);
