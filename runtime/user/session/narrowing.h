/* SPDX-License-Identifier: GPL-2.0-or-later */
/* spile-run's half of --cgroup and --container. runtime/kernel/core/narrowing.c has the model. */
#pragma once

#include "runtime/user/cli/job.h"

struct narrowing {
	int folder; /* the cgroup's descriptor, or -1 if the run is not narrowed */
};

/* Finds the cgroup that the options name, if any. Call narrowing_close() whatever the result. */
bool narrowing_open(struct narrowing *narrowing, const struct run_options *options, GError **error);
void narrowing_close(struct narrowing *narrowing);

/* Hands the cgroup to a module that has been prepared. */
bool narrowing_apply(const struct narrowing *narrowing, int control, GError **error);
/* After the run: warns of whatever the narrowing may have hidden. */
void narrowing_explain(const struct narrowing *narrowing, int control, const struct job *job);
