/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A module in the running kernel, with its control file open and its rings mapped. */
#pragma once

#include "runtime/user/cli/job.h"
#include "runtime/user/session/rings.h"

#include <sys/types.h>

struct loaded_module {
	char *name; /* as it was loaded, which is not the job's if that name was taken */
	int control; /* the control file's descriptor */
	struct rings rings;
};

/* Checks that the module suits the kernel, loads it, and gives it the job's globals and the files
 * that it probes. No handler has run yet. Call module_unload() whatever the result. */
bool module_load(struct loaded_module *module, const struct job *job, pid_t target, GError **error);
void module_unload(struct loaded_module *module);
