/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Looks for the debug files of a binary whose surroundings are not trusted. The places are
 * libdwfl's usual ones. But libdwfl would open whatever is there, even a FIFO or a device, unpack
 * it, and load debuginfod's library from the same root folder.
 */
#pragma once

#include "lib/elf/binary.h"

#define DEBUG_FOLDER "/usr/lib/debug"

/* The first and the last give a descriptor, or -1. */
struct debug_file_access {
	int (*open_regular)(const char *path);
	char *(*real_path_of)(int descriptor);
	/* The last resort. `path` is where the binary says that dwz's shared file is, or NULL. */
	int (*fetch)(const char *build_id, const char *path);
};

/* As libdwfl's find_debuginfo callback, whose arguments these are. */
int debug_search(struct binary *binary, const char *file, const char *link, uint32_t link_checksum,
		 char **found);

/* Where a distribution keeps the debug file of that build. To be freed. */
char *debug_path_of_build(const char *build_id);
