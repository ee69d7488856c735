/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The loop over one aggregate's tallies, for the code that merges them. */
#pragma once

#include "runtime/kernel/containers/tallies.h"

/* What is left of a list of tallies. */
struct tally_walk {
	struct spile_tally *const *next, *const *end;
	const struct late_tally *late;
};

SPILE_INLINE struct tally_walk start_walk(const struct spile_aggregate_shape *shape,
					  struct spile_tally *const *tallies)
{
	if (!tallies)
		return (struct tally_walk){ NULL, NULL, NULL };
	if (!shape->in_array)
		return (struct tally_walk){ tallies, tallies + spile_cpu_count(), NULL };
	return (struct tally_walk){ tallies, tallies + spile_listed_cpus,
				    *late_tallies_in(tallies) };
}

/* Gives the next tally that has values, or NULL. */
SPILE_INLINE const struct spile_tally *next_tally(struct tally_walk *walk)
{
	const struct spile_tally *tally;

	while (walk->next != walk->end)
		if ((tally = *walk->next++) && tally->count)
			return tally;
	while (walk->late) {
		tally = (const struct spile_tally *)walk->late->words;
		walk->late = walk->late->next;
		if (tally->count)
			return tally;
	}
	return NULL;
}

#define for_each_tally(tally, shape, tallies) \
	for (struct tally_walk walk_ = start_walk(shape, tallies); ((tally) = next_tally(&walk_));)
