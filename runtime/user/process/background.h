/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs that outlive the login that began them, and the registry by which they are found again. */
#pragma once

#include "runtime/user/cli/job.h"

/*
 * Forks, and must come before any thread is started. Only the child returns. The parent exits once
 * the child is ready, or with the child's status if that ends first.
 */
struct background *background_start(const struct job *job, GError **error);

/* The next three do nothing for NULL, which is a run in the foreground. */

/* Lets the parent exit. From now on, messages go to the output's path with ".log" after it. */
void background_ready(struct background *background);
/* `state` is the word that --list shows. */
void background_set_state(struct background *background, const char *state);
/* Takes the run out of the registry, and frees `background`. */
void background_finish(struct background *background, bool succeeded);

/* Prints the table of --list. */
bool background_list(GError **error);
/* `name` may also be a process id. Returns when the run has ended, and fails if the run failed. */
bool background_stop(const char *name, GError **error);

/* Tells systemd, if it started this run, that the probes are in. */
void notify_service_manager(void);
