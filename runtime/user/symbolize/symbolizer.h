/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the function, the file and the source lines of a frame. For one thread.
 *
 * A frame of the kernel is named in this process. A frame of a program is named by a confined
 * helper, since its file is a user's: see helper_client.h. Nothing in this folder talks to the
 * module, and nothing here remembers a frame: the caller does both.
 */
#pragma once

#include "lib/dwarf/source.h"
#include "runtime/common/stack.h"
#include "runtime/user/symbolize/file_store.h"
#include "runtime/user/symbolize/jit_names.h"

/* The texts may hold any bytes, and last at least until the symbolizer is next called. */
struct symbolized_frame {
	/* It has no source. Its address is that of link time, or 0 if that is not known. */
	struct spile_frame_name name;
	const char *build_id; /* of the image, or NULL */
	source_list sources; /* as binary_source_at() gives them */
};

/* `files` and `helpers` are NULL for a script with no user stacks. A target that is a running JVM
 * is asked for its map. */
struct symbolizer *symbolizer_create(struct file_store *files, struct helpers *helpers,
				     struct jit_finder jit_finder);
void symbolizer_destroy(struct symbolizer *symbolizer);

/* Whether naming a frame can ever wait for a helper. The thread then runs the wait hook. */
bool symbolizer_can_wait(const struct symbolizer *symbolizer);
void symbolizer_set_wait_hook(struct symbolizer *symbolizer, struct wait_hook wait_hook);

/* To be called before the frames of each stack, so that a perf map is checked once for each. */
void symbolizer_begin_stack(struct symbolizer *symbolizer);

struct symbolized_frame symbolize_image_frame(struct symbolizer *symbolizer,
					      struct spile_frame frame, bool wants_lines);
/* `symbol` is the kernel's own text for the frame's address less its lag, or "". */
struct symbolized_frame symbolize_kernel_frame(struct symbolizer *symbolizer,
					       struct spile_frame frame, const char *symbol,
					       bool wants_lines);
struct symbolized_frame symbolize_jit_frame(struct symbolizer *symbolizer,
					    struct spile_frame frame);

/* Tells the user which files and runtimes had frames with no name, if any did, and what to do. */
void symbolizer_note_unnamed(const struct symbolizer *symbolizer);
