/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What /proc/PID/status says of another process. Reading that never waits for the process. */
#pragma once

#include "runtime/common/image.h"

#include <stdbool.h>

struct process_status {
	int32_t parent;
	int32_t id_in_namespace; /* its id as it sees it */
	uint32_t effective_uid, effective_gid;
	struct spile_credentials credentials; /* its file system ids and its groups */
	uint64_t caught_signals; /* bit N - 1 is for signal N */
	bool is_stopped;
};

/* Returns false if the process has ended. */
bool process_status_read(int32_t pid, struct process_status *status);
/* Whether the process is alive, and is that ancestor or descends from it. */
bool process_descends_from(int32_t pid, int32_t ancestor);
