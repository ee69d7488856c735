/* What each kind of probe implements. Any hook may be NULL. */
#pragma once

#include "runtime/kernel/script.h"

enum session_phase {
	PHASE_BEGIN,
	PHASE_END,
	PHASE_ERROR
};

struct spile_provider {
	/* Leaves nothing armed if it fails. */
	int (*arm)(const struct spile_probe_group *group);
	/* Called once every group is armed and handlers may run: a timer counts from here. */
	void (*start)(const struct spile_probe_group *group);
	/* Returns once none of the group's handlers is running. */
	void (*disarm)(const struct spile_probe_group *group);
	/* Called when no atomic handler can run. */
	void (*enter_phase)(const struct spile_probe_group *group, enum session_phase phase);
};
