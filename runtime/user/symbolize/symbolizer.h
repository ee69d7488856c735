/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names the frames of stacks, and prints them. For one thread. */
#pragma once

#include "runtime/common/stack.h"
#include "runtime/user/output/sink.h"
#include "runtime/user/symbolize/file_store.h"

/* `inquiries` is NULL for a script with no user stacks. */
struct symbolizer *symbolizer_create(const struct loaded_module *module, struct supplier *supplier,
				     struct helpers *helpers);
void symbolizer_destroy(struct symbolizer *symbolizer);

/* Whether naming can ever wait for a helper. The thread then does `meanwhile`. */
bool symbolizer_can_wait(const struct symbolizer *symbolizer);
void symbolizer_set_wait_hook(struct symbolizer *symbolizer, struct wait_hook wait_hook);

/* `frames` need not be aligned. */
void symbolizer_print(struct symbolizer *symbolizer, struct sink *sink,
		      struct spile_stack_item item, const char *frames);
/* The name lasts only for the call. */
typedef void name_visitor(const struct spile_frame_name *name, bool in_kernel, void *data);
/* Gives each frame and inlined call of the stack with that id, and says how it ends. The kernel's
 * go by their symbols alone, which is much quicker. */
enum spile_stack_ending symbolizer_visit(struct symbolizer *symbolizer, int64_t id,
					 bool is_outermost_first, name_visitor *visit, void *data);
/* Says which files had frames with no name, if any did. */
void symbolizer_note_unnamed(const struct symbolizer *symbolizer);
