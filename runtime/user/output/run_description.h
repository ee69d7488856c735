/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a report or an answer says about its run: where and when it was, and what it lacks. */
#pragma once

#include "runtime/user/output/summary.h"
#include "runtime/user/timeline/timeline.h"

struct run_description {
	const struct metadata *metadata;
	const struct summary *summary;
	const struct timeline *timeline; /* finished, or NULL */
	bool is_snapshot; /* of a flight recorder that went on */
};

/* Says, in a sentence each, why results about the chosen range may be incomplete. */
string_list run_list_gaps(const struct run_description *run, struct arena *arena);
/* Gives the profiles the run's facts, and those gaps. */
void run_describe(const struct run_description *run, string_list gaps, struct profiles *profiles);
