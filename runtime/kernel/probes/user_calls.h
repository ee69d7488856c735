/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The calls in progress of programs' functions that have return probes.
 *
 * A call is known by its process and its frame, and not by its thread, since a coroutine can return
 * in another thread than it was called in. The table is set-associative, and all the calls of one
 * frame are in one set. A call can be abandoned unseen, by longjmp, an exception or death, so a
 * full set gives up the call that is least likely to return.
 */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/types.h>

enum {
	USER_CALLS_PER_SET = 32
};

/* Where a thread stands, at a call's entry or at its return. */
struct call_position {
	u64 frame; /* the address of the return address, or what stands for that in Go */
	u64 return_address; /* 0 if it is not known */
	u64 fingerprint; /* a hash of the registers that a function must preserve */
};

struct user_call {
	struct call_position position;
	const struct spile_probe *probe;
	u64 bias; /* as SPILE_WORD_BIAS */
	u64 order; /* of entry, within the set */
	u64 exec_id; /* tells the process from itself before an exec */
	pid_t thread;
	u32 displaced; /* earlier calls at this position, which may be tail calls in progress */
	bool is_held;
	/* Another call has had the frame since, so this one is dead unless stacks are copied. */
	bool is_superseded;
	bool is_counted; /* as missed, until it is seen to return after all */
	bool lacks_entry; /* the handler at its entry failed */
	u64 saved[]; /* what @entry keeps */
};

/* It may be destroyed even if this failed. */
int spile_user_calls_create(const struct spile_probe_group *group);
void spile_user_calls_destroy(void);

/* The rest are for the current process. A call that they give is held, and stays in the table. */

/* Gives NULL, and counts a miss, if there is no room. */
struct user_call *spile_user_call_add(const struct spile_probe *probe,
				      const struct call_position *position);
/* Of the frame's calls that `accepts` accepts, the youngest. `accepts` runs under a spinlock. */
struct user_call *
spile_user_call_find(u64 frame, bool (*accepts)(const struct user_call *call, const void *data),
		     const void *data);
void spile_user_call_release(struct user_call *call);
void spile_user_call_remove(struct user_call *call);

/* Whether a call of the probe was dropped as dead, as it may not have been. Each is told once. */
bool spile_user_call_claim_dropped(const struct spile_probe *probe);
/* Whether the probe's dropped calls are counted as missed instead, since stacks are copied. */
bool spile_user_calls_may_be_lost(const struct spile_probe *probe);
