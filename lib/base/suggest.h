/* SPDX-License-Identifier: GPL-2.0-or-later */
/* "Did you mean": picks, from the names offered, those nearest to a misspelt one. */
#pragma once

#include "lib/base/arena.h"

enum {
	SUGGESTION_MOST = 3
};

struct suggestion {
	const char *wanted;
	const char *nearest[SUGGESTION_MOST];
	uint32_t count;
	uint32_t distance;
};

/* Start from `{ .wanted = name }`. A candidate must outlive the suggestion. */
void suggestion_offer(struct suggestion *suggestion, const char *candidate);
/* Returns "did you mean 'a' or 'b'?", or NULL when nothing came near. */
const char *suggestion_hint(const struct suggestion *suggestion, struct arena *arena);
