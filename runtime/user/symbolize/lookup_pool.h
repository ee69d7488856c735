/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The helpers that name frames, one for each file or perf map that has any. For one thread.
 *
 * Output is in order, so all of it waits while a frame is being named. Each user therefore has a
 * budget of waiting, which slow answers use up and time refills. One answer may take half of what
 * is left. So a slow file costs only its own names, and many cost only their user's.
 */
#pragma once

#include "runtime/user/symbolize/helper_client.h"

struct lookup_pool *lookup_pool_create(void);
void lookup_pool_destroy(struct lookup_pool *pool);
/* Sets what the thread does while it waits for an answer. */
void lookup_pool_set_wait_hook(struct lookup_pool *pool, struct wait_hook wait_hook);
struct wait_hook lookup_pool_wait_hook(const struct lookup_pool *pool);

/* Start from zeros but for `user` and the client's `helpers`. The pool may stop a helper between
 * frames, to make room for others.
 */
struct lookup_helper {
	struct helper_client client;
	uint32_t user;

	/* Only the pool uses these. */
	GList link;
	uint64_t memory;
};

/* Sets the limits for one answer about a file of that user. Fails if the user has no time left. */
bool lookup_pool_grant_wait(struct lookup_pool *pool, uint32_t user, struct wait_limits *limits,
			    GError **error);
/* Takes a wait of that many microseconds out of the user's budget. */
void lookup_pool_charge(struct lookup_pool *pool, uint32_t user, int64_t waited);

/* The helper must have been started. Sends the request, unless it is NULL, and awaits an answer. */
GVariant *lookup_ask(struct lookup_pool *pool, struct lookup_helper *lookup,
		     const struct frame_request *request, enum answer_kind kind, const char *type,
		     GError **error);
/* Stops the helper, if there is one. This must be called before `lookup` is freed. */
void lookup_stop(struct lookup_pool *pool, struct lookup_helper *lookup);
