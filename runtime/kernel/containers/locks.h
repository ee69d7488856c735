/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The locks on globals. locks.c has the model, and script.h the calls that take them. */
#pragma once

#include "runtime/kernel/containers/platform.h"
#include "runtime/kernel/script.h"

enum {
	EAGER_SPINS = 256, /* for so long, a waiter looks at its lock after every spin */
	SPINS_BETWEEN_LOOKS = 16,
};

/* Releases `c->locks`. The caller clears SPILE_PENDING_LOCKS. */
void spile_release_locks(struct spile_context *c);
/* Whether a handler with these locks, which may be NULL, would now have to wait for a long hit. */
bool spile_locks_await_long_hit(const struct spile_lock_use *uses);

/* Waits a little, and returns false once `most` spins have gone by. A long wait looks at its lock
 * less often, which takes fewer instructions for the same time. */
static inline bool spin_within(uint64_t *spins, uint64_t most)
{
	if (*spins < EAGER_SPINS) {
		cpu_relax();
		return ++*spins <= most;
	}
#pragma GCC unroll 16
	for (uint32_t i = 0; i < SPINS_BETWEEN_LOOKS; i++)
		cpu_relax();
	return (*spins += SPINS_BETWEEN_LOOKS) <= most;
}
