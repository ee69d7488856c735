/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The helpers that name frames, one for each file or perf map that has any. For one thread.
 *
 * Output is in order, so all of it waits while a frame is being named. Each user therefore has an
 * allowance of waiting, which slow answers use up and time refills. One answer may take half of
 * what is left. So a slow file costs only its own names, and many cost only their user's.
 */
#pragma once

#include "runtime/user/symbolize/helper_client.h"

struct namers *namers_create(void);
void namers_destroy(struct namers *namers);
/* What the thread does while it waits. */
void namers_set_meanwhile(struct namers *namers, struct meanwhile meanwhile);

/* Start from zeros but for `user`. A helper may be ended between frames, to make room for others.
 */
struct namer {
	struct inquiry inquiry;
	uint32_t user;

	/* For namers.c. */
	GList link;
	uint64_t memory;
};

/* For one answer about a file of that user. False, with the cause, if the user has no time left. */
bool namers_grant_patience(struct namers *namers, uint32_t user, struct patience *patience,
			   GError **error);
void namers_charge(struct namers *namers, uint32_t user, int64_t waited);

/* The inquiry must have begun. Sends the request, unless it is NULL, and awaits an answer. */
GVariant *namer_ask(struct namers *namers, struct namer *namer, const struct frame_request *request,
		    enum answer_kind kind, const char *type, GError **error);
/* Must be called before a namer is freed. */
void namer_stop(struct namers *namers, struct namer *namer);
