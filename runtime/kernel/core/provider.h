/* The parts of the runtime that a script's tables name, so that only those in use are linked. */
#pragma once

#include "runtime/kernel/script.h"

enum session_phase {
	PHASE_BEGIN,
	PHASE_END,
	PHASE_ERROR
};

/* A kind of probe. Any hook may be NULL. */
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

/* Arrays and aggregates. */
struct spile_storage {
	int (*create)(void);
	/* Called once, even if create() failed part of the way. */
	void (*destroy)(void);
	uint64_t (*count_entries)(void);
};
