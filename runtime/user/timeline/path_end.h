/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses the moment, and the thread, from which a critical path is followed back. */
#pragma once

#include "runtime/user/timeline/timeline.h"

struct path_end {
	const struct thread *thread;
	int64_t time;
	const char *description; /* such as "the mark 'desktop'". It lasts as the timeline does */
};

struct path_request {
	const char *wanted; /* the value of --to, or NULL */
	const char *target; /* the value of STREAM_KEY_TARGET, or NULL */
	const char *label; /* names the run in an error */
};

/* The end is the latest such moment in the chosen range. */
bool path_end_find(const struct timeline *timeline, const struct path_request *request,
		   struct path_end *end, GError **error);
