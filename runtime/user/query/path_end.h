/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses the moment, and the thread, from which a critical path is followed back. */
#pragma once

#include "runtime/user/query/recording.h"

struct path_end {
	const struct thread *thread;
	int64_t time;
	const char *description; /* such as "the mark 'desktop'". It lasts as the recording does */
};

/* `wanted` is the value of --to, or NULL. The end is the latest such moment in the chosen range. */
bool path_end_find(const struct recording *recording, const char *wanted, struct path_end *end,
		   GError **error);
