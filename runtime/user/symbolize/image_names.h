/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names the frames that are in programs and libraries, by asking each file's helper. */
#pragma once

#include "lib/dwarf/source.h"
#include "runtime/common/stack.h"
#include "runtime/user/symbolize/lookup_pool.h"
#include "runtime/user/symbolize/packages.h"
#include "runtime/user/symbolize/file_store.h"

/* The pool must be destroyed before the arena, which holds the entries of the pool's list. */
struct image_names *image_names_create(struct arena *arena, struct file_store *files,
				       struct helpers *helpers, struct lookup_pool *pool);
void image_names_destroy(struct image_names *names);

/* Fills in what can be had of the image, the function, the offset, the size and the address of
 * link time. Returns the sources, if they are wanted and known. The texts last to the end of the
 * run, and may hold any bytes. */
source_list image_names_look_up(struct image_names *names, struct spile_frame frame,
				bool wants_sources, struct spile_frame_name *name,
				const char **build_id);

/* The files that had frames with no name for want of debuginfo. */
unnamed_list image_names_unnamed(const struct image_names *names);
