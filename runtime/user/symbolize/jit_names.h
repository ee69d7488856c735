/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Names the frames that are in no file, by asking the helpers that read their compiler's jitdump
 * and its perf map. runtime/common/jit.h has the model.
 */
#pragma once

#include "runtime/common/jit.h"
#include "runtime/common/stack.h"
#include "runtime/user/symbolize/lookup_pool.h"

struct jit_finder {
	/* Fills in what is known of `jit->number`, or returns false and leaves it as it is. */
	bool (*call)(void *data, struct spile_jit *jit);
	void *data;
	int32_t target; /* a JVM is asked for its map only if it is this process or a descendant */
};

/* The result must be destroyed before the pool. */
struct jit_names *jit_names_create(struct jit_finder finder, struct helpers *helpers,
				   struct lookup_pool *pool);
void jit_names_destroy(struct jit_names *names);

/* If the target is a running JVM, reads its map now, in case it ends before its frames are named.
 */
void jit_names_read_target(struct jit_names *names);

/* Code comes and goes, so a file is checked for growth once for each stack. */
void jit_names_begin_stack(struct jit_names *names);
/* Fills in the function, its offset and size, and the file that named it as the image, if any has
 * the address. The texts last until the next call, and may hold any bytes. */
void jit_names_look_up(struct jit_names *names, struct spile_frame frame,
		       struct spile_frame_name *name);

/* The same for a frame in a file that has no symbol for it, if some compiler's files name it. It
 * leaves the image as it is. */
void jit_names_look_up_in_image(struct jit_names *names, struct spile_frame frame,
				struct spile_frame_name *name);

/* Tells the user, once for each runtime, how to get the names of code that no file named. */
void jit_names_note_unnamed(const struct jit_names *names);
