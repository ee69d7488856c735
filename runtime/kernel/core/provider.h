/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of the runtime that a script's tables name, so that only those in use are linked. */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/compiler.h>

/* The points of a run at which sleepable probes fire. */
enum session_phase {
	PHASE_BEGIN,
	PHASE_END,
	PHASE_ERROR
};

/* A kind of probe. Any hook may be NULL. */
struct spile_provider {
	/* Registers the group's probes, and returns 0 or a negative errno. disarm() is called later
	 * even if this fails. */
	int (*arm)(const struct spile_probe_group *group);
	/* Called while the group is armed, once a module's anchors have changed. */
	int (*follow_anchors)(const struct spile_probe_group *group);
	/* For a module that is going, follow_anchors() is called only after the kernel's own
	 * notifiers have run, and not before them too. */
	bool lets_modules_go_last;
	/* Called for the probes that are triggers, and then for the rest, once they may run: a
	 * timer counts from here. */
	void (*start)(const struct spile_probe_group *group, bool triggers);
	/* Returns once none of the group's handlers is running. */
	void (*disarm)(const struct spile_probe_group *group);
	/* Runs the group's sleepable probes. No atomic handler can run meanwhile. */
	void (*enter_phase)(const struct spile_probe_group *group, enum session_phase phase);
};

/* A service, such as storage or stack tracking, that lasts from PREPARE until the release. */
struct spile_facility {
	int (*create)(void); /* returns 0 or a negative errno */
	/* Called once, even if create() failed, never ran or is NULL. */
	void (*destroy)(void);

	/* The rest may be NULL. */

	/*
	 * Allocates the part for the CPU whose context this is, with spile_allocate_for_cpu(), and
	 * returns 0 or -ENOMEM. It is called after every create(), and again whenever a CPU first
	 * comes online, while handlers may be running elsewhere. It may sleep, but the hotplug lock
	 * is held. If the CPU cannot be added after all, its memory is freed and its number is
	 * offered again.
	 */
	int (*add_cpu)(struct spile_context *c);
	void (*finish)(void); /* called after the end probes */
	void (*unload)(void); /* called last of all, from the module's exit */
	/* Serves a control call, or returns -ENOTTY for another facility's. Calls may overlap. */
	long (*control)(unsigned int call, void __user *argument);
	uint64_t (*count_entries)(void); /* only the storage has this: all its arrays' entries */
};

/* Goes through all of the script's facilities but the storage. */
#define FOR_EACH_FACILITY(facility)                                                  \
	for (const struct spile_facility *facility, *const *facility##_at =          \
							    spile_script.facilities; \
	     (facility = *facility##_at); facility##_at++)

/* Such a probe's handler would do nothing for the whole run, so its event need not be hooked. */
static inline bool spile_probe_is_turned_off(const struct spile_probe *probe)
{
	return probe->condition && !*probe->condition;
}

/* The probe as it runs at a call's entry. Its handler is NULL if nothing is kept from there. */
static inline struct spile_probe spile_entry_probe(const struct spile_probe *probe)
{
	struct spile_probe at_entry = *probe;

	at_entry.handler = probe->entry_handler;
	return at_entry;
}
