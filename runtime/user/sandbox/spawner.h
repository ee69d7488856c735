/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A process that forks helpers for spile-run. It is itself forked before the module is loaded, so
 * no helper ever has the control file or the rings, and a helper costs a fork but no exec. The
 * helpers are its children, so spile-run never waits to reap one, and they die with it, as it does
 * with spile-run.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct helper_role {
	void (*prepare)(void); /* runs once, in the spawner */
	void (*serve)(int channel); /* runs in each helper, which exits afterwards */
};

struct spawned {
	pid_t pid;
	int process; /* a pidfd */
	int channel;
};

/* Must come before any other thread is started. */
struct spawner *spawner_start(const struct helper_role *role, GError **error);
void spawner_finish(struct spawner *spawner);

/* Has a helper forked, and gives the caller its descriptors. Any thread may call this. */
bool spawner_spawn(struct spawner *spawner, struct spawned *spawned, GError **error);
