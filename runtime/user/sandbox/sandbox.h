/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * spile-run's side of one helper process. Nothing that the helper does is trusted: it may stall in
 * a wait that even SIGKILL does not end, spin, grow, die or talk nonsense. So each answer is
 * awaited in short steps, between which the helper is measured and the caller gets on with its own
 * work.
 */
#pragma once

#include "runtime/user/sandbox/channel.h"
#include "runtime/user/sandbox/spawner.h"

#define SANDBOX_ERROR g_quark_from_static_string("spile-sandbox")

enum sandbox_error {
	SANDBOX_STALLED, /* the helper slept, as on a file system that does not answer */
	SANDBOX_TIMED_OUT, /* the whole wait was too long */
	SANDBOX_DIED, /* by a signal from elsewhere */
	SANDBOX_CANCELLED, /* by the wait hook */
	SANDBOX_FAILED, /* the helper said so, or took too much memory */
};

/* The caller's own work, which is called every few milliseconds of a wait. It returns false to give
 * the wait up. */
struct wait_hook {
	bool (*call)(void *data);
	void *data;
};

/* How long to wait for a helper, in microseconds. */
struct wait_limits {
	int64_t longest; /* in all */
	int64_t longest_stall; /* for which the helper may sleep without a break */
	struct wait_hook wait_hook;
	int64_t waited; /* so far: each wait adds to this */
};

struct sandbox *sandbox_create(struct spawner *spawner, GError **error);
/* Kills the helper, and does not wait for it. */
void sandbox_destroy(struct sandbox *sandbox);
typedef struct sandbox sandbox_owner;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sandbox_owner, sandbox_destroy)

/* Never waits. If the helper cannot take the message, the next sandbox_receive() says why. */
void sandbox_send(struct sandbox *sandbox, uint32_t kind, const void *body, size_t size,
		  struct descriptors descriptors);
/* Gives the body of the next message, with a NUL after its end. After a failure, the sandbox can
 * only be destroyed. An error's message calls the helper's file "it". */
GBytes *sandbox_receive(struct sandbox *sandbox, struct wait_limits *limits, size_t largest,
			uint32_t *kind, GError **error);

/* What a helper may take, and what this one takes, in bytes and without the files that it maps. */
uint64_t sandbox_memory_limit(void);
uint64_t sandbox_memory_used(const struct sandbox *sandbox);
