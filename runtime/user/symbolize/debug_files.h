/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Debug files that a confined helper cannot reach: those in this machine's /usr/lib/debug, which a
 * container lacks, and those on the servers in DEBUGINFOD_URLS. A download runs in a helper of its
 * own, which has root's cache and settings and is told nothing but a build id.
 */
#pragma once

#include "runtime/user/sandbox/sandbox.h"

/* Must come before any other thread is started. */
struct debug_files *debug_files_start(GError **error);
void debug_files_finish(struct debug_files *files);

/* Whether a text that is not trusted has the form of a build id. */
bool is_build_id(const char *text);

/* Opens the debug file with that build id, and gives its descriptor or -1. Any thread may call
 * this, and the arguments need not be trusted. A missing file is no `problem`, but a server that
 * fails is one. */
int debug_files_open(struct debug_files *files, const char *build_id, const char *path,
		     struct wait_hook wait_hook, GError **problem);
