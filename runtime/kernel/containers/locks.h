/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runtime/kernel/script.h"

#include <linux/processor.h>

enum {
	EAGER_SPINS = 256,
	SPINS_BETWEEN_LOOKS = 16,
};

void spile_release_locks(struct spile_context *c);
/* Whether a handler with these locks, which may be NULL, would now have to wait for a long hit. */
bool spile_locks_await_long_hit(const struct spile_lock_use *uses);

/* Waits a little, and returns false once `most` spins have gone by. A long wait looks at its lock
 * less often, which takes fewer instructions for the same time. */
static inline bool spin_within(u64 *spins, u64 most)
{
	if (*spins < EAGER_SPINS) {
		cpu_relax();
		return ++*spins <= most;
	}
#pragma GCC unroll 16
	for (u32 i = 0; i < SPINS_BETWEEN_LOOKS; i++)
		cpu_relax();
	return (*spins += SPINS_BETWEEN_LOOKS) <= most;
}
