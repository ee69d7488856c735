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

/* What identifies a call, and is the same at its entry and at its return. */
struct call_position {
	u64 frame; /* arch_call_frame(), or in Go the goroutine and the depth */
	u64 return_address; /* 0 if it is not known */
	u64 fingerprint; /* a hash of the callee-saved registers */
};

struct user_call {
	struct call_position position;
	const struct spile_probe *probe;
	const struct inode *inode; /* of the function's file */
	u64 bias; /* as SPILE_WORD_BIAS */
	u64 order; /* rises with each call that enters the set */
	u64 exec_id; /* tells the process from itself before an exec */
	pid_t thread;
	u32 displaced; /* earlier calls at this position, which may be tail calls in progress */
	bool is_held; /* a handler is using it, so no one else finds or evicts it */
	/*
	 * Another call has used the frame since, so this one is dead, unless the program copies
	 * stacks.
	 */
	bool is_superseded;
	bool is_counted; /* counted as a miss, which its return would take back */
	bool lacks_entry; /* the handler at its entry failed */
	u64 saved[]; /* what @entry keeps */
};

/*
 * `asked` is how many calls the script wants room for, or 0, and `saved_size` the most that @entry
 * keeps for one. Destroy the table even if creating it fails.
 */
int spile_user_calls_create(u32 asked, u32 saved_size);
void spile_user_calls_destroy(void);

/* The rest are for the current process. A call that they return is held, and stays in the table. */

/* Notes a call at its entry. Returns NULL, and counts a miss, if there is no room. */
struct user_call *spile_user_call_add(const struct spile_probe *probe,
				      const struct call_position *position);
/*
 * Returns the youngest of the frame's calls that `accepts`, which runs under a spinlock, or NULL.
 */
struct user_call *
spile_user_call_find(u64 frame, bool (*accepts)(const struct user_call *call, const void *data),
		     const void *data);
/* Each of these ends the hold on a call. The second also takes the call out of the table. */
void spile_user_call_release(struct user_call *call);
void spile_user_call_remove(struct user_call *call);

/*
 * Whether a call of the probe was dropped as dead, perhaps wrongly. Each such call can be claimed
 * once.
 */
bool spile_user_call_claim_dropped(const struct spile_probe *probe);
/*
 * Whether the program has been seen to copy stacks, so that the probe's dropped calls count as
 * misses.
 */
bool spile_user_calls_may_be_lost(const struct spile_probe *probe);
