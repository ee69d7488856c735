/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the debug files of a capture's kernel, which need be neither running nor installed. As in a
 * live run, no server is asked for them. */
#pragma once

/* `release` is as `uname -r` printed it, or NULL. It need not be trusted. */
struct kernel_debug_files *kernel_debug_files_create(const char *release);
void kernel_debug_files_destroy(struct kernel_debug_files *files);

/* The path of the debug file with that build id, to be freed, or NULL. `image` is "kernel" or a
 * module's name. */
char *kernel_debug_files_find(const struct kernel_debug_files *files, const char *image,
			      const char *build_id);
