/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of the runtime that a script's tables name, so that only those in use are linked. */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/compiler.h>

enum session_phase {
	PHASE_BEGIN,
	PHASE_END,
	PHASE_ERROR
};

/* A kind of probe. Any hook may be NULL. */
struct spile_provider {
	/* disarm() follows it even if it fails. */
	int (*arm)(const struct spile_probe_group *group);
	/* Called while it is armed, once a module's anchors have changed. */
	int (*follow_anchors)(const struct spile_probe_group *group);
	bool lets_modules_go_last; /* only once the kernel has seen to one that is going */
	/* Called for the probes that are triggers, and then for the rest, once they may run: a
	 * timer counts from here. */
	void (*start)(const struct spile_probe_group *group, bool triggers);
	/* Returns once none of the group's handlers is running. */
	void (*disarm)(const struct spile_probe_group *group);
	/* Called when no atomic handler can run. */
	void (*enter_phase)(const struct spile_probe_group *group, enum session_phase phase);
};

/* Something that lasts from the start of the run to its very end. */
struct spile_facility {
	int (*create)(void);
	/* Called once, even if create() failed or never ran, or is NULL. */
	void (*destroy)(void);

	/* The rest may be NULL. */
	void (*finish)(void); /* called after the end probes */
	void (*unload)(void); /* called last of all, from the module's exit */
	/* Gives -ENOTTY for a call that is not its own. It may run beside any other. */
	long (*control)(unsigned int call, void __user *argument);
	uint64_t (*count_entries)(void); /* the storage's alone */
};

/* The probe as it runs at a call's entry. Its handler is NULL if nothing is kept from there. */
static inline struct spile_probe spile_entry_probe(const struct spile_probe *probe)
{
	struct spile_probe at_entry = *probe;

	at_entry.handler = probe->entry_handler;
	return at_entry;
}
