/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A POSIX extended regular expression, as a tree. */
#pragma once

#include "lib/base/arena.h"
#include "runtime/common/regex.h"

enum pattern_kind {
	PATTERN_BYTE, /* one byte of a set */
	PATTERN_START, /* ^ */
	PATTERN_END, /* $ */
	PATTERN_SEQUENCE,
	PATTERN_CHOICE, /* alternatives, with | between */
	PATTERN_GROUP,
	PATTERN_REPEAT,
};

enum {
	PATTERN_NO_LIMIT = -1
};

struct pattern {
	enum pattern_kind kind;
	LIST(struct pattern *) parts; /* a group and a repeat have one */
	struct spile_byte_set set; /* of a PATTERN_BYTE */
	uint32_t group; /* the number of a PATTERN_GROUP */
	int32_t least, most; /* the bounds of a PATTERN_REPEAT; `most` may be PATTERN_NO_LIMIT */
};

/* Returns NULL if the text is invalid. `group_count` counts the whole match as group 0. */
struct pattern *pattern_parse(struct arena *arena, const char *text, uint32_t *group_count,
			      GError **error);
