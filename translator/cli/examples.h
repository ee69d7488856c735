/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The bundled scripts. Each starts with a comment whose first sentence is its purpose. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `name` may have its folder and ".stp". Returns its path, to be freed. */
char *example_find(const char *name, GError **error);
void examples_list(void);
/* Its comment, and each global that has a value and a comment. */
bool example_describe(const char *path, GError **error);
