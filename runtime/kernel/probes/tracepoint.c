// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's and its modules' tracepoints. The event words are the arguments. */
#include "runtime/kernel/core/addresses.h"
#include "runtime/kernel/core/handler.h"
#include "runtime/kernel/core/provider.h"
#include "runtime/kernel/core/losses.h"
#include "runtime/kernel/core/memory.h"

#include <linux/tracepoint.h>

static struct tracepoint **attached; /* by probe */

/* This is out of line, so that the words of the usual hit never need the stack. */
static noinline __cold void run_if_live(void *probe, u64 a, u64 b, u64 c, u64 d, u64 e)
{
	spile_run_if_live(probe, (u64[]){ a, b, c, d, e }, NULL);
}

/*
 * These callbacks stand in for every tracepoint's prototype, since the calling convention lets a
 * function take more or fewer arguments than it is given. Each probe gets the smallest callback
 * that has the words which its handler reads.
 */
static void on_none(void *probe)
{
	spile_run_atomic(probe, NULL, NULL);
}

static void on_two(void *probe, u64 a, u64 b)
{
	if (likely(spile_run_is(RUN_ADMITS_ALL)))
		run_live(probe, (u64[]){ a, b }, 2, NULL);
	else
		run_if_live(probe, a, b, 0, 0, 0);
}

static void on_few(void *probe, u64 a, u64 b, u64 c, u64 d, u64 e)
{
	if (likely(spile_run_is(RUN_ADMITS_ALL)))
		run_live(probe, (u64[]){ a, b, c, d, e }, MOST_COPIED_WORDS, NULL);
	else
		run_if_live(probe, a, b, c, d, e);
}

static __no_sanitize_address void on_many(void *probe, u64 a, u64 b, u64 c, u64 d, u64 e, u64 f,
					  u64 g, u64 h, u64 i, u64 j, u64 k, u64 l, u64 m, u64 n,
					  u64 o, u64 p, u64 q)
{
	u64 words[SPILE_MOST_TRACEPOINT_WORDS] = {
		a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q
	};

	spile_run_atomic(probe, words, NULL);
}

static void *callback_for(const struct spile_tracepoint_details *details)
{
	if (details->word_count <= 2)
		return details->word_count ? (void *)on_two : (void *)on_none;
	return details->word_count <= MOST_COPIED_WORDS ? (void *)on_few : (void *)on_many;
}

/*
 * Moves the probe from the tracepoint `*now` to `wanted`, either of which may be NULL. Returns
 * whether it was detached from one.
 */
static bool attach(const struct spile_probe *probe, struct tracepoint **now,
		   struct tracepoint *wanted, int *failure)
{
	void *callback = callback_for(probe->details);
	struct tracepoint *before = *now;
	int result = 0;

	if (before == wanted)
		return false;
	if (before)
		tracepoint_probe_unregister(before, callback, (void *)probe);
	if (wanted)
		result = tracepoint_probe_register(wanted, callback, (void *)probe);
	*now = result ? NULL : wanted;
	*failure = spile_note_arming(probe, result) ?: *failure;
	return before;
}

static int attach_all(const struct spile_probe_group *group, bool wanted)
{
	bool detached = false;
	int failure = 0;

	for (u32 i = 0; i < group->count; i++) {
		const struct spile_probe *probe = &group->probes[i];
		const struct spile_tracepoint_details *details = probe->details;

		if (spile_probe_is_turned_off(probe))
			continue;
		detached |=
			attach(probe, &attached[i],
			       wanted ? (struct tracepoint *)spile_resolve(details->address) : NULL,
			       &failure);
		failure = spile_note_other_build(probe, details->address) ?: failure;
		cond_resched();
	}
	if (detached)
		tracepoint_synchronize_unregister();
	return failure;
}

static int follow_anchors(const struct spile_probe_group *group)
{
	return attach_all(group, true);
}

static int arm(const struct spile_probe_group *group)
{
	attached = spile_allocate_zeroed(group->count, sizeof(*attached));
	return attached ? follow_anchors(group) : -ENOMEM;
}

static void disarm(const struct spile_probe_group *group)
{
	if (attached)
		attach_all(group, false);
	kvfree(attached);
}

const struct spile_provider spile_tracepoint_provider = { .arm = arm,
							  .follow_anchors = follow_anchors,
							  .disarm = disarm };
