/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds a running container by its name or its id. */
#pragma once

#include <glib.h>

/* Returns the folder of the container's cgroup, to be freed. `wanted` may be the start of an id. */
char *container_find(const char *wanted, GError **error);
