/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A kernel module held in memory: its name and its signature. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
	MODULE_NAME_LONGEST = 55
};

/* The name in the module's .modinfo, to be freed. Returns NULL if `image` is not a module. */
char *module_image_name(GBytes *image);
bool module_image_is_signed(GBytes *image);

/*
 * Returns a copy with another name in .modinfo and in its struct module. The name must fit the room
 * of the one that kbuild gave it. A signature does not survive this.
 */
GBytes *module_image_rename(GBytes *image, const char *name, GError **error);
