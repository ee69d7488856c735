/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns the stream's events into text, and adds what they say of profiles to the profiles. */
#pragma once

#include "runtime/user/output/sink.h"
#include "runtime/user/process/system_commands.h"
#include "runtime/user/report/profiles.h"
#include "runtime/user/stream/definitions.h"
#include "runtime/user/stream/metadata.h"
#include "runtime/user/timeline/timeline.h"

/* The presentation makes and frees all of these. */
struct renderer {
	struct metadata metadata;
	struct definitions *definitions;
	struct sink *sink;
	struct profiles *profiles;
	struct timeline *timeline; /* NULL if no report is made from timed events */
	struct system_commands *commands; /* NULL if system() is to do nothing */
	bool hide_warnings;
	GHashTable *warnings_shown; /* a set of texts */
};

/* Returns false at the first item that disagrees with the metadata or the definitions. The items
 * before it have had their effect. */
bool render_event(struct renderer *renderer, const struct spile_record *record);
