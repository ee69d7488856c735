// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/symbolize/lookup_pool.h"

#include "lib/base/failure.h"
#include "runtime/user/process/interrupt.h"

enum {
	MOST_LIVING = 256,
	/* Idle helpers together may have the memory of this many busy ones. */
	MEMORY_LIMITS_IN_ALL = 2,
	/* A user's files may hold the output up for one part in this many of a long run. */
	REFILL_DIVISOR = 10,

	/* In microseconds. */
	FULL_ALLOWANCE = 20 * G_USEC_PER_SEC,
	ALLOWANCE_AFTER_INTERRUPT = 10 * G_USEC_PER_SEC,
	LEAST_PATIENCE = G_USEC_PER_SEC / 4,
	SYSTEM_PATIENCE = 60 * G_USEC_PER_SEC,
	FREE_WAITING =
		10000, /* of each answer, so that a large profile is not taken for a slow one */
};

struct allowance {
	int64_t left, refilled_at;
};

struct namers {
	struct meanwhile meanwhile;
	GHashTable *allowances_by_user;
	GQueue living; /* the namers that have helpers, the last used first */
	uint64_t memory; /* of those */
};

static bool keep_waiting(void *unused G_GNUC_UNUSED)
{
	return true;
}

struct namers *namers_create(void)
{
	struct namers *namers = g_new0(struct namers, 1);

	namers->meanwhile.call = keep_waiting;
	namers->allowances_by_user = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return namers;
}

void namers_destroy(struct namers *namers)
{
	while (namers->living.head)
		namer_stop(namers, namers->living.head->data);
	g_hash_table_unref(namers->allowances_by_user);
	g_free(namers);
}

void namers_set_meanwhile(struct namers *namers, struct meanwhile meanwhile)
{
	namers->meanwhile = meanwhile;
}

static struct allowance *allowance_of(struct namers *namers, uint32_t user)
{
	struct allowance *allowance =
		g_hash_table_lookup(namers->allowances_by_user, GUINT_TO_POINTER(user));
	const int64_t now = g_get_monotonic_time();

	if (!allowance) {
		allowance = g_new(struct allowance, 1);
		*allowance = (struct allowance){ FULL_ALLOWANCE, now };
		g_hash_table_insert(namers->allowances_by_user, GUINT_TO_POINTER(user), allowance);
	}
	allowance->left = MIN(allowance->left + (now - allowance->refilled_at) / REFILL_DIVISOR,
			      interrupt_time() ? ALLOWANCE_AFTER_INTERRUPT : FULL_ALLOWANCE);
	allowance->refilled_at = now;
	return allowance;
}

bool namers_grant_patience(struct namers *namers, uint32_t user, struct patience *patience,
			   GError **error)
{
	*patience =
		(struct patience){ user == SPILE_SYSTEM_USER ? SYSTEM_PATIENCE :
							       allowance_of(namers, user)->left / 2,
				   longest_stall_for(user), namers->meanwhile, 0 };
	return patience->longest >= LEAST_PATIENCE ||
	       fail(error, "the files of user %u have taken too long to read", user);
}

void namers_charge(struct namers *namers, uint32_t user, int64_t waited)
{
	if (waited > FREE_WAITING)
		allowance_of(namers, user)->left -= waited - FREE_WAITING;
}

static void take_off_list(struct namers *namers, struct namer *namer)
{
	if (namer->link.data) {
		g_queue_unlink(&namers->living, &namer->link);
		namers->memory -= namer->memory;
	}
	namer->link.data = NULL;
}

void namer_stop(struct namers *namers, struct namer *namer)
{
	take_off_list(namers, namer);
	inquiry_end(&namer->inquiry);
}

/* A helper is measured only when it has had the time to grow. */
static void note_use(struct namers *namers, struct namer *namer, int64_t waited)
{
	const bool is_new = !namer->link.data;

	take_off_list(namers, namer);
	if (!namer->inquiry.helper)
		return;
	if (is_new || waited > FREE_WAITING)
		namer->memory = sandbox_memory_used(namer->inquiry.helper);
	namer->link.data = namer;
	g_queue_push_head_link(&namers->living, &namer->link);
	namers->memory += namer->memory;
	while (namers->living.length > MOST_LIVING ||
	       (namers->living.length > 1 &&
		namers->memory > MEMORY_LIMITS_IN_ALL * sandbox_memory_limit()))
		namer_stop(namers, namers->living.tail->data);
}

GVariant *namer_ask(struct namers *namers, struct namer *namer, const struct frame_request *request,
		    enum answer_kind kind, const char *type, GError **error)
{
	struct patience patience;

	if (!namers_grant_patience(namers, namer->user, &patience, error)) {
		namer_stop(namers, namer);
		return NULL;
	}
	if (request)
		sandbox_send(namer->inquiry.helper, 0, request, sizeof(*request), NO_DESCRIPTORS);

	GVariant *answer = inquiry_await(&namer->inquiry, kind, type, &patience, error);

	namers_charge(namers, namer->user, patience.waited + namer->inquiry.vain_waiting);
	namer->inquiry.vain_waiting = 0;
	note_use(namers, namer, patience.waited);
	return answer;
}
