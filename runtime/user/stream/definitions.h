/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A consumer's memory of the texts, files, frames and stacks that a stream has defined so far. */
#pragma once

#include "lib/base/arena.h"
#include "runtime/user/stream/records.h"

/* The texts are printable, since they come from traced programs and go to a terminal. */
struct named_frame {
	struct stream_frame_key key;
	const char *build_id; /* of its file, or NULL */
	uint32_t count; /* at least 1 */
	/* The inlined calls, the innermost first, and then the frame itself. None has
	 * an address. */
	struct spile_frame_name names[];
};

struct named_stack {
	int64_t id;
	enum spile_stack_ending ending;
	LIST(const struct named_frame *) frames; /* the innermost first */
};

struct definitions *definitions_create(void);
void definitions_destroy(struct definitions *definitions);

/* Returns false for a record that is no valid definition, or that uses something undefined. */
bool definitions_take(struct definitions *definitions, const struct spile_record *record);
/* To be called after each event, since the JIT frames last no longer. */
void definitions_end_event(struct definitions *definitions);

/* Both give NULL for one that has not been defined. */
const struct named_frame *definitions_frame(const struct definitions *definitions,
					    struct stream_frame_key key);
const struct named_stack *definitions_stack(const struct definitions *definitions, int64_t id);
