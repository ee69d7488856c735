// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/kernel/core/groups.h"

#include "runtime/kernel/core/run_state.h"

DEFINE_MUTEX(spile_arming_mutex);

static u32 armed_groups; /* how many, from the start of the script's list */

static void disarm_locked(void)
{
	while (armed_groups) {
		const struct spile_probe_group *group = &spile_script.groups[--armed_groups];

		if (group->provider->disarm)
			group->provider->disarm(group);
	}
}

int spile_groups_arm(void)
{
	int result = 0;

	mutex_lock(&spile_arming_mutex);
	while (!result && armed_groups < spile_script.group_count) {
		const struct spile_probe_group *group = &spile_script.groups[armed_groups++];

		result = group->provider->arm ? group->provider->arm(group) : 0;
	}
	if (result)
		disarm_locked();
	mutex_unlock(&spile_arming_mutex);
	return result;
}

void spile_groups_start(bool triggers)
{
	mutex_lock(&spile_arming_mutex);
	for (u32 i = 0; i < armed_groups && !spile_run_is(RUN_EXITING); i++)
		if (spile_script.groups[i].provider->start)
			spile_script.groups[i].provider->start(&spile_script.groups[i], triggers);
	mutex_unlock(&spile_arming_mutex);
}

void spile_groups_disarm(void)
{
	mutex_lock(&spile_arming_mutex);
	disarm_locked();
	mutex_unlock(&spile_arming_mutex);
}

void spile_groups_enter_phase(enum session_phase phase)
{
	for (u32 i = 0; i < spile_script.group_count; i++) {
		const struct spile_probe_group *group = &spile_script.groups[i];

		if (group->provider->enter_phase)
			group->provider->enter_phase(group, phase);
	}
}

void spile_groups_follow_anchors(bool is_early)
{
	for (u32 i = 0; i < armed_groups; i++) {
		const struct spile_probe_group *group = &spile_script.groups[i];

		if (group->provider->follow_anchors &&
		    !(is_early && group->provider->lets_modules_go_last))
			group->provider->follow_anchors(group);
	}
}
