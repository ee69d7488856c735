/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Busy waits. Each is bounded in spins and not in time, since an emulated CPU can stall. */
#pragma once

#include "runtime/kernel/containers/platform.h"

enum {
	EAGER_SPINS = 256, /* for so long, a waiter looks at its lock after every spin */
	SPINS_BETWEEN_LOOKS = 16,
};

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
