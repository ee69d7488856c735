/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A capture, loaded to be asked questions: its timeline, its profiles, and what it lacks. */
#pragma once

#include "runtime/user/output/summary.h"
#include "runtime/user/timeline/weights.h"

struct recording {
	const char *path;
	struct arena *arena;
	struct metadata metadata;
	struct summary summary;
	bool is_snapshot; /* of a flight recorder that went on */
	string_list omissions; /* what an answer lacks because the run left it out */
	struct definitions *definitions;
	struct timeline *timeline; /* finished */
	struct profiles *profiles; /* empty at first, but for SCRIPTS_PROFILES */
	struct timeline_profiler profiler; /* of the three above */
};

/* Beside the bits of tables, this asks for the profiles that the script made itself. */
#define SCRIPTS_PROFILES TABLE_BIT(TIMELINE_TABLES)

/* `tables` has the bits of those of the timeline that are needed. The errors name the path. From
 * now on, the process is held to the limits of lib/cli/input_limits.h. */
struct recording *recording_load(const char *path, struct selection selection, uint32_t tables,
				 GError **error);
/* As recording_load(), for the whole of a run that has just ended, and so has no newer debug files.
 */
struct recording *recording_load_fresh(const char *label, GBytes *file, uint32_t tables,
				       GError **error);
void recording_destroy(struct recording *recording);

/* Fails unless the capture has timed events, and some are in the chosen range and threads. */
bool recording_check_selection(const struct recording *recording, GError **error);
/* Says, in a sentence each, why an answer about the chosen range may be incomplete. */
string_list recording_list_gaps(const struct recording *recording);
/* Gives the recording's profiles its facts and those gaps. */
void recording_describe(const struct recording *recording);
/* Writes the recording's profiles and its timeline to each of those paths. */
bool recording_write_reports(const struct recording *recording, GPtrArray *paths, GError **error);
