/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs that outlive the session that began them, and the register by which they are found again. */
#pragma once

#include "runtime/user/cli/job.h"

/*
 * Forks, and must come before any thread is started. Only the child returns. The parent exits once
 * the child is ready, or with the child's status if that ends first.
 */
struct background *background_start(const struct job *job, GError **error);

/* These take NULL, for a run in the foreground. Once it is ready, its messages go to the output's
 * path with ".log". */
void background_ready(struct background *background);
void background_set_state(struct background *background, const char *state);
void background_finish(struct background *background, bool succeeded);

bool background_list(GError **error);
/* `name` may also be a process id. Returns when the run has ended, and fails if it did. */
bool background_stop(const char *name, GError **error);

/* Tells systemd, if it started this run, that the probes are in. */
void notify_service_manager(void);
