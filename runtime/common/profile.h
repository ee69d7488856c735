/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a script tells spile-run about its profiles. Covered by SPILE_FORMAT_VERSION. */
#pragma once

#include "runtime/common/stack.h"

/* The format number of an item that is this header and its three texts, each with a NUL. */
#define SPILE_PROFILE_FORMAT 0xfffffffdU

enum {
	SPILE_PROFILE_TEXTS = 3,
	SPILE_PROFILE_STACKS = 2
};

struct spile_profile_item {
	uint32_t event; /* an enum spile_profile_event, of intrinsics.def */
	int32_t process, thread;
	uint32_t text_sizes[SPILE_PROFILE_TEXTS];
	int64_t numbers[2];
	int64_t stacks[SPILE_PROFILE_STACKS]; /* their ids */
};
