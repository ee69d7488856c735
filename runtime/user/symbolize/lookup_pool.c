// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/lookup_pool.h"

#include "lib/base/failure.h"
#include "runtime/user/process/interrupt.h"

enum {
	MOST_RUNNING = 256,
	/* Idle helpers together may have the memory of this many busy ones. */
	MEMORY_LIMITS_IN_ALL = 2,
	/* A user's files may hold the output up for one part in this many of a long run. */
	REFILL_DIVISOR = 10,

	/* In microseconds. */
	FULL_BUDGET = 20 * G_USEC_PER_SEC,
	BUDGET_AFTER_INTERRUPT = 10 * G_USEC_PER_SEC,
	SHORTEST_WAIT = G_USEC_PER_SEC / 4,
	LONGEST_SYSTEM_WAIT = 60 * G_USEC_PER_SEC,
	/* This much of each wait is not charged, so that a large profile is not taken for a slow
	 * one. */
	FREE_WAITING = 10000,
};

struct wait_budget {
	int64_t left, refilled_at;
};

struct lookup_pool {
	struct wait_hook wait_hook;
	GHashTable *budgets_by_user;
	GQueue running; /* the lookups that have helpers, the last used first */
	uint64_t memory; /* that those helpers take, in bytes */
};

static bool keep_waiting(void *unused G_GNUC_UNUSED)
{
	return true;
}

struct lookup_pool *lookup_pool_create(void)
{
	struct lookup_pool *pool = g_new0(struct lookup_pool, 1);

	pool->wait_hook.call = keep_waiting;
	pool->budgets_by_user = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return pool;
}

void lookup_pool_destroy(struct lookup_pool *pool)
{
	while (pool->running.head)
		lookup_stop(pool, pool->running.head->data);
	g_hash_table_unref(pool->budgets_by_user);
	g_free(pool);
}

void lookup_pool_set_wait_hook(struct lookup_pool *pool, struct wait_hook wait_hook)
{
	pool->wait_hook = wait_hook;
}

struct wait_hook lookup_pool_wait_hook(const struct lookup_pool *pool)
{
	return pool->wait_hook;
}

static struct wait_budget *budget_of(struct lookup_pool *pool, uint32_t user)
{
	struct wait_budget *budget =
		g_hash_table_lookup(pool->budgets_by_user, GUINT_TO_POINTER(user));
	const int64_t now = g_get_monotonic_time();

	if (!budget) {
		budget = g_new(struct wait_budget, 1);
		*budget = (struct wait_budget){ FULL_BUDGET, now };
		g_hash_table_insert(pool->budgets_by_user, GUINT_TO_POINTER(user), budget);
	}
	budget->left = MIN(budget->left + (now - budget->refilled_at) / REFILL_DIVISOR,
			   interrupt_time() ? BUDGET_AFTER_INTERRUPT : FULL_BUDGET);
	budget->refilled_at = now;
	return budget;
}

bool lookup_pool_grant_wait(struct lookup_pool *pool, uint32_t user, struct wait_limits *limits,
			    GError **error)
{
	*limits = (struct wait_limits){ user == SPILE_SYSTEM_USER ? LONGEST_SYSTEM_WAIT :
								    budget_of(pool, user)->left / 2,
					longest_stall_for(user), pool->wait_hook, 0 };
	return limits->longest >= SHORTEST_WAIT ||
	       fail(error, "the files of user %u have taken too long to read", user);
}

void lookup_pool_charge(struct lookup_pool *pool, uint32_t user, int64_t waited)
{
	if (waited > FREE_WAITING)
		budget_of(pool, user)->left -= waited - FREE_WAITING;
}

static void take_off_list(struct lookup_pool *pool, struct lookup_helper *lookup)
{
	if (lookup->link.data) {
		g_queue_unlink(&pool->running, &lookup->link);
		pool->memory -= lookup->memory;
	}
	lookup->link.data = NULL;
}

void lookup_stop(struct lookup_pool *pool, struct lookup_helper *lookup)
{
	take_off_list(pool, lookup);
	helper_client_stop(&lookup->client);
}

/* Puts the helper first in the list, and stops the least recently used while there are too many or
 * they are too large. A helper is measured again only when it has had the time to grow. */
static void note_use(struct lookup_pool *pool, struct lookup_helper *lookup, int64_t waited)
{
	const bool is_new = !lookup->link.data;

	take_off_list(pool, lookup);
	if (!lookup->client.helper)
		return;
	if (is_new || waited > FREE_WAITING)
		lookup->memory = sandbox_memory_used(lookup->client.helper);
	lookup->link.data = lookup;
	g_queue_push_head_link(&pool->running, &lookup->link);
	pool->memory += lookup->memory;
	while (pool->running.length > MOST_RUNNING ||
	       (pool->running.length > 1 &&
		pool->memory > MEMORY_LIMITS_IN_ALL * sandbox_memory_limit()))
		lookup_stop(pool, pool->running.tail->data);
}

GVariant *lookup_ask(struct lookup_pool *pool, struct lookup_helper *lookup,
		     const struct frame_request *request, enum answer_kind kind, const char *type,
		     GError **error)
{
	struct wait_limits limits;

	if (!lookup_pool_grant_wait(pool, lookup->user, &limits, error)) {
		lookup_stop(pool, lookup);
		return NULL;
	}
	if (request)
		sandbox_send(lookup->client.helper, 0, request, sizeof(*request), NO_DESCRIPTORS);

	GVariant *answer = helper_client_await(&lookup->client, kind, type, &limits, error);

	lookup_pool_charge(pool, lookup->user, limits.waited + lookup->client.failed_download_time);
	lookup->client.failed_download_time = 0;
	note_use(pool, lookup, limits.waited);
	return answer;
}
