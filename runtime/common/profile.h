/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a script tells spile-run about its profiles. Covered by SPILE_FORMAT_VERSION. */
#pragma once

#include "runtime/common/stack.h"

/* The format number of an item that is this header and its three texts, each with a NUL. */
#define SPILE_PROFILE_FORMAT 0xfffffffdU

/* The tapset knows these by number. */
enum spile_profile_event {
	SPILE_PROFILE_UNIT, /* the texts are the profile and its unit */
	SPILE_PROFILE_WEIGHT, /* the profile, the process and a note; the first number is the weight
			       */
	SPILE_PROFILE_SPAN, /* the label, the process and a note; the numbers are the start and the
			       end */
	SPILE_PROFILE_TOP_FUNCTIONS, /* the profile; the first number is how many to print */
	SPILE_PROFILE_TOP_STACKS,
	SPILE_PROFILE_TABLE_VIEW, /* the profile; the column, and whether lines are apart */
	SPILE_PROFILE_TABLE_UPDATE, /* the profile and a heading; the interval's microseconds */
	SPILE_PROFILE_TABLE, /* the same, of the whole run; the second number is how many rows */
	SPILE_PROFILE_EVENTS,
};

enum {
	SPILE_PROFILE_TEXTS = 3,
	SPILE_PROFILE_STACKS = 2
};

struct spile_profile_item {
	uint32_t event;
	int32_t process, thread;
	uint32_t text_sizes[SPILE_PROFILE_TEXTS];
	int64_t numbers[2];
	int64_t stacks[SPILE_PROFILE_STACKS]; /* their ids */
};
