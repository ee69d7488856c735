/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The life of a run between its begin and end probes: waits for the start trigger, and then for
 * whatever stops the run. The module fires most triggers itself. A delay, idleness and SIGUSR1 are
 * watched here, and fired by a control call.
 */
#pragma once

#include "runtime/user/process/background.h"
#include "runtime/user/process/interrupt.h"
#include "runtime/user/session/loader.h"

struct waiting {
	const struct job *job;
	const struct loaded_module *module;
	struct signal_events signals;
	int stop_event; /* readable when the reader wants the run to end */
	int command_event; /* readable when the -c command has ended, or -1 */
	struct background *background; /* or NULL */
};

/* Gives the module the job's triggers. This must come before the probes are armed. */
bool triggers_set(const struct loaded_module *module, const struct job *job, GError **error);
/* Says what is awaited, if anything is. */
void waiting_announce(const struct waiting *waiting);
/* Returns when the run should end, with the microseconds that have passed since its start. */
int64_t wait_for_the_end(const struct waiting *waiting);
