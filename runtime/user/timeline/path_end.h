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

/* Finds the latest such moment in the chosen range, and the critical path to it. */
bool path_find_to_end(struct timeline *timeline, const struct path_request *request,
		      struct path_end *end, GError **error);
/* For a page, which can do without: finds the path to the usual end, or else notes why not. */
void path_find_if_possible(struct timeline *timeline, const char *target);
