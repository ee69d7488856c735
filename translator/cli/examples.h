/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The bundled scripts. Each starts with a comment whose first sentence is its purpose. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Returns a bundled script's path, to be freed, or NULL. `name` may have its folder and ".stp". */
char *example_find(const char *name, GError **error);
/* Returns the name of the bundled script at that path, to be freed. */
char *example_name(const char *path);
/* Returns the path of every bundled script. */
GPtrArray *example_paths(void);
/* Returns the names of the script's settings. */
GPtrArray *example_settings(const char *path);
/* Prints each bundled script's name and purpose, under its question in examples/questions.txt. */
void examples_list(void);
/*
 * Prints a script's opening comment and its settings, which are the globals with a value and a
 * comment.
 */
bool example_describe(const char *path, GError **error);
