/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the probe points that never matched a process, so that spile-run can say why they are mute.
 */
#pragma once

#include "runtime/kernel/script.h"

/* What must be mapped, and by whom, for a probe to fire. */
struct sighting_need {
	const struct spile_watch *watch;
	s32 file; /* or SPILE_ANY_PROGRAM if any process that the watch covers will do */
};

struct sightings;

/*
 * Starts to look out for the group's files. Call it after spile_watch_start(). Returns NULL if
 * there is nothing to look for or no memory, since the run can do without.
 */
struct sightings *
spile_sightings_start(const struct spile_probe_group *group,
		      struct sighting_need (*need_of)(const struct spile_probe *));
/* Notes a trouble for each point that matched nothing, and frees `sightings`, which may be NULL. */
void spile_sightings_stop(struct sightings *sightings);
