/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A kernel module held in memory: its name, its signature and its imports. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
	MODULE_NAME_LONGEST = 55
};

/* Returns NULL if `image` is not a module. */
char *module_image_name(GBytes *image);
bool module_image_is_signed(GBytes *image);

/* The new name must fit where the one that kbuild gave it was. */
GBytes *module_image_rename(GBytes *image, const char *name, GError **error);
