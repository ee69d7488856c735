/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files that process(...) and library(...) stand for. */
#pragma once

#include "translator/providers/code.h"

struct probed_file {
	struct binary *binary;
	struct watch watch; /* what narrows it, beyond the file itself */
	const struct probe_point *point; /* the request's, with the paths that were found */
};

typedef LIST(struct probed_file) probed_file_list;

/* A bare `process` is the -c command, or the -x process. */
probed_file_list find_probed_files(const struct site_request *request, GError **error);

/* A program or a library, by its path or its name on the PATH. It is not opened. */
struct binary *find_user_file(struct compilation *compilation, const char *name, GError **error);

/* Gives the watched program a number among the module's files, if it has none yet. */
struct spile_watch watch_for_runtime(struct compilation *compilation, struct watch watch);
