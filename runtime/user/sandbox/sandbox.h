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
	SANDBOX_STALLED, /* it slept, as on a file system that does not answer */
	SANDBOX_TIMED_OUT,
	SANDBOX_DIED, /* by a signal from elsewhere */
	SANDBOX_CANCELLED,
	SANDBOX_FAILED,
};

/* Called every few milliseconds of a wait. It returns false to give the wait up. */
struct wait_hook {
	bool (*call)(void *data);
	void *data;
};

/* In microseconds. */
struct wait_limits {
	int64_t longest;
	int64_t longest_stall; /* for which the helper may sleep without a break */
	struct wait_hook wait_hook;
	int64_t waited; /* each wait adds to it */
};

struct sandbox *sandbox_create(struct spawner *spawner, GError **error);
/* Kills the helper, and does not wait for it. */
void sandbox_destroy(struct sandbox *sandbox);
typedef struct sandbox sandbox_owner;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sandbox_owner, sandbox_destroy)

/* Never waits. If the helper cannot take the message, the next sandbox_receive() says why. */
void sandbox_send(struct sandbox *sandbox, uint32_t kind, const void *body, size_t size,
		  struct descriptors descriptors);
/* Gives the body of the next message, with a NUL after its end. After a failure, whose message has
 * the file as "it", the sandbox can only be destroyed. */
GBytes *sandbox_receive(struct sandbox *sandbox, struct wait_limits *limits, size_t largest,
			uint32_t *kind, GError **error);

/* In bytes, and without the files that a helper maps. */
uint64_t sandbox_memory_limit(void);
uint64_t sandbox_memory_used(const struct sandbox *sandbox);
