/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a script tells spile-run about its profiles. Covered by SPILE_FORMAT_VERSION. */
#pragma once

#include "runtime/common/stack.h"

/*
 * The format number of an item that is a struct spile_profile_item and then its three texts, each
 * with a NUL.
 */
#define SPILE_PROFILE_FORMAT 0xfffffffdU

enum {
	SPILE_PROFILE_TEXTS = 3,
	SPILE_PROFILE_STACKS = 2
};

struct spile_profile_item {
	uint32_t event; /* an enum spile_profile_event, of intrinsics.def */
	int32_t process, thread; /* the ids of its owner, or else of the task that sent it */
	/* Of `name`, `process` and `note`, with their NULs. In an item that has an owner, the name
	 * of the owner's thread follows the NUL of `process`, and has a NUL of its own. */
	uint32_t text_sizes[SPILE_PROFILE_TEXTS];
	int64_t numbers[2]; /* `first` and `second` */
	int64_t stacks[SPILE_PROFILE_STACKS]; /* ids in the table of stacks, or 0 */
};
