/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names the frames that are in no file, by asking a helper that reads their process's perf map. */
#pragma once

#include "runtime/common/stack.h"
#include "runtime/user/symbolize/lookup_pool.h"

/* Fills in the user of `owner->process`, or returns false and leaves it if that is not known. */
struct jit_owner_finder {
	bool (*call)(void *data, struct spile_jit_owner *owner);
	void *data;
};

/* The result must be destroyed before the pool. */
struct jit_names *jit_names_create(struct jit_owner_finder find_owner, struct helpers *helpers,
				   struct lookup_pool *pool);
void jit_names_destroy(struct jit_names *names);

/* Code comes and goes, so a map is checked for growth once for each stack. */
void jit_names_begin_stack(struct jit_names *names);
/* Fills in the function, its offset and size, and the map as the image, if the map has the address.
 * The texts last until the next call, and may hold any bytes. */
void jit_names_look_up(struct jit_names *names, struct spile_frame frame,
		       struct spile_frame_name *name);
