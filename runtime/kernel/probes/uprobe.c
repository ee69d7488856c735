// SPDX-License-Identifier: GPL-2.0-or-later
/* Probes on the code of the programs and libraries that the script names. */
#include "runtime/kernel/compat/uprobes.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/probes/breakpoints.h"
#include "runtime/kernel/probes/repeats.h"
#include "runtime/kernel/probes/semaphores.h"
#include "runtime/kernel/probes/sightings.h"
#include "runtime/kernel/probes/user_returns.h"
#include "runtime/kernel/probes/watch.h"

static struct breakpoint_set breakpoints;
static struct sightings *sightings;

static const struct spile_uprobe_details *details_of(const struct spile_probe *probe)
{
	return probe->details;
}

static struct sighting_need need_of(const struct spile_probe *probe)
{
	return (struct sighting_need){ &details_of(probe)->watch, details_of(probe)->file };
}

static int arm(const struct spile_probe_group *group)
{
	int result = spile_watch_start();

	breakpoints = (struct breakpoint_set){ group->probes, group->count };
	for (const struct spile_probe *probe = group->probes; probe < group->probes + group->count;
	     probe++) {
		breakpoints.has_repeats |= !!details_of(probe)->repeats;
		if (details_of(probe)->returns)
			spile_user_returns_expect(probe, details_of(probe)->returns);
	}
	if (breakpoints.has_repeats)
		result = spile_repeats_start() ?: result;
	result = spile_user_returns_start() ?: result;
	result = result ?: spile_breakpoints_insert(&breakpoints);
	if (!result)
		sightings = spile_sightings_start(group, need_of);
	return result ?: spile_semaphores_raise(group);
}

static void disarm(const struct spile_probe_group *group)
{
	spile_breakpoints_remove(&breakpoints);
	compat_uprobes_synchronize();
	spile_semaphores_lower();
	if (breakpoints.has_repeats)
		spile_repeats_stop();
	spile_sightings_stop(sightings);
	spile_user_returns_stop();
	spile_watch_stop();
	spile_breakpoints_free(&breakpoints);
}

const struct spile_provider spile_uprobe_provider = { .arm = arm, .disarm = disarm };
