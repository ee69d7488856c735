/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the cgroup that --cgroup or --container names. Only version 2 of cgroups is known. */
#pragma once

#include <glib.h>

/* Returns where the hierarchy is mounted. */
const char *cgroups_root(GError **error);

/*
 * Returns the cgroup's folder, to be freed. `path` is that folder, or the part of it below the
 * hierarchy's root, as /proc/PID/cgroup shows it.
 */
char *cgroup_find(const char *path, GError **error);
/* Returns the folder of a process's cgroup, to be freed, or NULL if it cannot be seen. */
char *cgroup_of_process(const char *pid);
