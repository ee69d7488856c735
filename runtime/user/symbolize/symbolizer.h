/* Names the frames of stacks, and prints them. For one thread. */
#pragma once

#include "runtime/common/stack.h"
#include "runtime/user/sink.h"
#include "runtime/user/symbolize/supplier.h"

struct symbolizer *symbolizer_create(const struct loaded_module *module, struct supplier *supplier);
void symbolizer_destroy(struct symbolizer *symbolizer);

/* `frames` need not be aligned. */
void symbolizer_print(struct symbolizer *symbolizer, struct sink *sink,
		      struct spile_stack_item item, const char *frames);
/* Says which files had frames with no name, if any did. */
void symbolizer_note_unnamed(const struct symbolizer *symbolizer);
