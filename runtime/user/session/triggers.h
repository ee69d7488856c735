/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The life of a run between its begin and end probes: waits for the start, and then for whatever
 * stops it. */
#pragma once

#include "runtime/user/process/background.h"
#include "runtime/user/process/interrupt.h"
#include "runtime/user/session/loader.h"

struct waiting {
	const struct job *job;
	const struct loaded_module *module;
	struct signal_events signals;
	int stop_event, command_event; /* either may be -1 */
	struct background *background; /* or NULL */
};

/* Before the probes are armed. */
bool triggers_set(const struct loaded_module *module, const struct job *job, GError **error);
/* Says what is awaited, if anything is. */
void waiting_announce(const struct waiting *waiting);
void wait_for_the_end(const struct waiting *waiting);
