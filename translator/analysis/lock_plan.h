/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the lock analysis finds for one lock point. locks.c has the model. */
#pragma once

#include "translator/analysis/accesses.h"

/* One use of a global that needs a lock, as a hit can reach it from a lock point. */
struct need {
	struct access access;
	/* For each key: an expression that gives its value at the lock point, or NULL. */
	struct expr *foreseen[SPILE_MOST_KEYS];
	bool is_usual; /* a hit can reach it without passing an upgrade point */
	bool is_summarised; /* the paths to it were not followed, so it has no key or branch */
	bool is_beyond_stripes; /* the plan has no room for its key, and takes the whole array */
	/* The first statement of the innermost branch between the lock point and it, or NULL. */
	const struct stmt *branch;
};

typedef LIST(struct need *) need_list;

struct lock_use {
	uint32_t number; /* of a global lock */
	enum spile_lock_mode mode;
};

struct lock_set {
	LIST(struct lock_use) uses; /* by rising number */
	enum spile_lock_mode stripe_modes[SPILE_MOST_STRIPES]; /* for each of the plan's keys */
};

/* The values that choose a stripe, in this array and in all that have the same `stripe_owner`. */
struct stripe_key {
	struct variable *array;
	expr_list columns;
	const char *text; /* the columns as they print, by which two keys are the same */
};

struct lock_plan {
	need_list needs;
	LIST(struct stripe_key) keys;
	struct lock_set usual, strong; /* they differ only if there are upgrade points */
	uint64_t upgrade_points; /* a bit for each, by its number */
};
