/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Looks for a binary's debug files in libdwfl's usual places. It replaces libdwfl's search for a
 * binary whose surroundings are not trusted, since libdwfl would open whatever is there, even a
 * FIFO or a device, unpack it, and load debuginfod's library from the same root folder. For any
 * other binary it follows libdwfl's search, which does not tell what it has rejected.
 */
#pragma once

#include "lib/elf/binary.h"

#define DEBUG_FOLDER "/usr/lib/debug"

/* How the search reaches files. Each function that returns an int gives a descriptor, or -1. */
struct debug_file_access {
	int (*open_regular)(const char *path); /* refuses anything but a regular file */
	char *(*real_path_of)(int descriptor); /* to be freed; or NULL */
	/*
	 * Asks debuginfod, as the last resort. `path` is where the binary says that dwz's
	 * supplementary file is, or NULL if the debug file itself is wanted.
	 */
	int (*fetch)(const char *build_id, const char *path);
};

/*
 * Does the work of libdwfl's find_debuginfo callback, whose arguments these are. `link` and its
 * checksum come from .gnu_debuglink. Returns a descriptor and sets `found` to its path, or returns
 * -1. The first file that does not fit becomes the binary's rejected_debug_file.
 */
int debug_search(struct binary *binary, const char *file, const char *link, uint32_t link_checksum,
		 char **found);
/* Looks in the same places for a binary that is not open, since its file is gone or is of another
 * build. `build_id` may not be "". Returns a descriptor, or -1. */
int debug_search_by_build_id(struct binary *binary, const char *build_id);
/* Whether libdwfl's call of find_debuginfo is for dwz's supplementary ("alt") file. */
bool debug_search_is_for_alt_file(const struct binary *binary);
/* Notes a file of another build, unless another file has been noted. */
void debug_file_reject_build(struct binary *binary, const char *path, const char *build_id,
			     const char *wanted);

/*
 * Opens a file that the binary names, through its debug_file_access if it has one. Returns -1 and
 * sets errno on failure, which is ENXIO for anything but a regular file.
 */
int debug_file_open(const struct binary *binary, const char *path);

/* Where a distribution keeps the debug file of that build. To be freed. */
char *debug_path_of_build(const char *build_id);
