/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A POSIX extended regular expression, as a tree. */
#pragma once

#include "lib/base/arena.h"
#include "runtime/common/regex.h"

enum pattern_kind {
	PATTERN_BYTE,
	PATTERN_START,
	PATTERN_END,
	PATTERN_SEQUENCE,
	PATTERN_CHOICE,
	PATTERN_GROUP,
	PATTERN_REPEAT,
};

enum {
	PATTERN_NO_LIMIT = -1
};

struct pattern {
	enum pattern_kind kind;
	LIST(struct pattern *) parts; /* a group and a repeat have one */
	struct spile_byte_set set;
	uint32_t group;
	int32_t least, most;
};

/* `group_count` counts the whole as a group too. Returns NULL if the text is invalid. */
struct pattern *pattern_parse(struct arena *arena, const char *text, uint32_t *group_count,
			      GError **error);
