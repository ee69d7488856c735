/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The comparison of two runs' profiles: the model from which its tables and graphs are made.
 *
 * Both runs' paths are copied into one struct profiles, with the names of stable_names.h, so that
 * the same code has the same path in both. A run is added and can then be freed, so only one is in
 * memory at a time. A profile that both runs have becomes a section, or two if it has idle waits,
 * since those would drown the others. In a section's profile the owners are the two runs.
 */
#pragma once

#include "runtime/user/report/profiles.h"

enum diff_side {
	DIFF_BEFORE,
	DIFF_AFTER,
	DIFF_SIDES
};

struct diff_weights {
	int64_t of[DIFF_SIDES];
};

struct diff_run {
	const char *label; /* the file's name */
	int64_t duration; /* in nanoseconds, or 0 if it is not known */
	int64_t sample_rate; /* of the profile "cpu", or 0 if it is not known */
	bool is_partial;
	string_list gaps; /* why it is partial, if that is known. They become notes */
};

enum diff_waits {
	DIFF_ALL, /* the profile has no idle waits, so it is not split */
	DIFF_HELD_UP,
	DIFF_IDLE,
};

struct diff_section {
	const char *title; /* the profile's name, and which of its waits these are */
	enum diff_waits waits;
	const struct profile *profile;
	struct diff_weights total; /* as recorded */
	double scale; /* by which the weights before are multiplied */
	/* Every stack ends in the scheduler or in the allocator. So a stack's own weight goes to
	 * the function that called the kernel or the C library. */
	bool charges_callers;
};

struct diff {
	struct profiles *profiles; /* its arena holds everything here */
	struct diff_run runs[DIFF_SIDES];
	bool is_normalized;
	LIST(struct diff_section) sections;
	string_list notes; /* sentences that the reader needs in order to judge the result */
	string_list files; /* by function: where it was in the latest run that had it */

	/* Only diff.c uses these. */
	LIST(struct profile_pair *) pairs;
	GHashTable *pairs_by_name;
};

struct diff *diff_create(void);
void diff_destroy(struct diff *diff);
typedef struct diff diff_owner;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(diff_owner, diff_destroy)

/* Copies one run, the one before first. Fails if it is too large, or if a profile has another unit
 * than before. */
bool diff_add_run(struct diff *diff, enum diff_side side, struct diff_run run,
		  const struct profiles *profiles, GError **error);
/* Makes the sections and the notes. With `normalizes`, each section's weights before are scaled to
 * its total after. Fails if the runs have no profile in common. */
bool diff_finish(struct diff *diff, bool normalizes, GError **error);

/* What a sample of a section's profile weighs in each run, as recorded. */
struct diff_weights diff_weights_of(const struct sample *sample);
void diff_weights_add(struct diff_weights *sum, struct diff_weights part);
/* Recorded weights as they are shown. Sums are scaled, and not their parts, to round only once. */
struct diff_weights diff_scaled(const struct diff_section *section, struct diff_weights weights);

/* What comes before the key of each fact about one run. */
static inline const char *diff_fact_prefix(enum diff_side side)
{
	return side == DIFF_BEFORE ? "before." : "after.";
}

static inline int64_t diff_change(struct diff_weights weights)
{
	return weights.of[DIFF_AFTER] - weights.of[DIFF_BEFORE];
}
