/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the files that process(...) and library(...) stand for. */
#pragma once

#include "translator/providers/code.h"

/* A program or a library that a probe point names. */
struct probed_file {
	struct binary *binary;
	struct watch watch; /* which of the processes that map the file the probe is for */
	const struct probe_point *point; /* the request's, with the paths that were found */
};

typedef LIST(struct probed_file) probed_file_list;

/*
 * Returns the files of the request's point. A bare `process` is the -c command or the -x process.
 */
probed_file_list find_probed_files(const struct site_request *request, GError **error);

/* Gives a watch's `point`. `error` is that of find_sites(), and so NULL for an optional point. */
uint32_t number_watched_point(const struct site_request *request, GError **error);

/*
 * Finds a program or a library by its path, or by its name on the PATH, and does not open it. A
 * script that starts with "#!" stands for its interpreter.
 */
struct binary *find_user_file(struct compilation *compilation, const char *name, GError **error);

/* Finds the program of -c or -x, and does not open it. */
struct binary *find_target_program(struct compilation *compilation, GError **error);

/*
 * Finds the open file that a running process has mapped at an address, and the link-time address.
 */
struct binary *find_mapped_code(struct compilation *compilation, int32_t pid, uint64_t *address,
				GError **error);

/* Gives the watched program a number among the module's files, if it has none yet. */
struct spile_watch watch_for_runtime(struct compilation *compilation, struct watch watch);
