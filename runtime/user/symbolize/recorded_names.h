/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Looks up a capture's frames in the files that this machine has now. A capture chooses its paths,
 * so a confined helper opens and reads each file, as in a live run. It needs no root.
 */
#pragma once

#include "lib/dwarf/source.h"
#include "runtime/user/stream/stream.h"

/* This forks the spawners, so it must come before any other thread is started. */
struct recorded_names *recorded_names_create(bool hides_warnings, GError **error);
void recorded_names_destroy(struct recorded_names *names);

/* The kernel's release, which need not be trusted, leads to its debug files. */
void recorded_names_set_release(struct recorded_names *names, const char *release);
/* Gives NULL for a file that cannot be looked up, as one with no build id. Nothing is opened yet.
 * The texts need not be trusted, and must outlast `names`. */
struct recorded_file *recorded_names_add(struct recorded_names *names, const char *path,
					 const char *build_id);

struct recorded_name {
	const char *function; /* or NULL */
	uint64_t offset, size; /* as in struct stream_frame */
	source_list sources;
};

/* `function` is the frame's recorded one, or NULL. The result's texts last until the next call. */
struct recorded_name recorded_names_look_up(struct recorded_names *names,
					    struct recorded_file *file,
					    const struct stream_frame *frame, const char *function);
