// SPDX-License-Identifier: GPL-2.0-or-later
/* Folding deltas into the numbers that they belong to. deltas.h has the model. */
#include "runtime/kernel/containers/bitmap.h"
#include "runtime/kernel/containers/platform.h"
#include "runtime/kernel/script.h"

void spile_replace_delta(struct spile_delta_cache *cache, uint32_t place, int64_t *value)
{
	struct spile_delta *delta = &cache->deltas[place];

	if (delta->value)
		__atomic_fetch_add(delta->value, delta->amount, __ATOMIC_RELAXED);
	*delta = (struct spile_delta){ value, 0 };
	bitmap_add(cache->in_use, place);
}

static void fold_cache(struct spile_delta_cache *cache)
{
	for (uint32_t place = 0; bitmap_take_next(cache->in_use, SPILE_CACHED_DELTAS, &place);) {
		*cache->deltas[place].value += cache->deltas[place].amount;
		cache->deltas[place].value = NULL;
	}
}

/* A delta of 0 is not written, so that its line stays in its own CPU's cache. */
static void fold_number(int64_t *number, int64_t *delta)
{
	if (*delta) {
		*number += *delta;
		*delta = 0;
	}
}

void spile_fold_deltas(const struct spile_lock *lock)
{
	for (uint32_t i = 0; i < spile_script.sum_count; i++) {
		const struct spile_sum *sum = spile_script.sums[i];

		if (lock && (!sum->lock || &sum->lock->lock != lock))
			continue;
		for (uint32_t cpu = 0; cpu < spile_cpu_count(); cpu++) {
			void *deltas = spile_cpu_context(cpu)->deltas + sum->offset;

			if (sum->number)
				fold_number(sum->number, deltas);
			else
				fold_cache(deltas);
		}
	}
}
