/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Timed events: what a script hands over so that a capture can be asked about any moment later.
 * They print nothing. Covered by SPILE_FORMAT_VERSION.
 */
#pragma once

#include "runtime/common/intrinsics.h"
#include "runtime/common/types.h"

/* The format number of an item that is a struct spile_timed_item and then its text. */
#define SPILE_TIMED_FORMAT 0xfffffffcU

enum {
	SPILE_LONGEST_TIMED_TEXT = 4096
};

/* enum spile_timed_kind, in intrinsics.def, says how each kind uses the fields. The rest are 0. */
struct spile_timed_item {
	uint16_t kind;
	uint16_t text_size; /* in bytes. A NUL parts two texts, and need not follow the last */
	uint32_t cpu;
	int32_t thread, other;
	int64_t time; /* by CLOCK_MONOTONIC. Events of two CPUs may come a little out of order */
	int64_t first, second;
	int64_t stack; /* an id in the table of stacks, or 0 */
};
