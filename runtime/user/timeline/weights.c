// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/timeline/weights.h"

#include "runtime/user/report/collect.h"

#include <xxhash.h>

/* A weight is known by all but its amount. */
#define KEY_SIZE offsetof(struct timeline_weight, amount)

/* A capture that was cut short may end before a stack was named. */
static struct profile_item item_of(const struct timeline_profiler *profiler, const char *profile,
				   const struct timeline_weight *weight)
{
	const struct timeline *timeline = profiler->timeline;
	const struct timeline_owner *owner = timeline_owner(timeline, weight->owner);
	const bool is_saved = definitions_stack(profiler->definitions, weight->stack);

	return (struct profile_item){
		{ SPILE_PROFILE_WEIGHT, owner->pid, owner->tid,
		  .numbers = { weight->amount, weight->is_idle },
		  .stacks = { is_saved ? weight->stack : 0 } },
		{ profile, timeline_text(timeline, owner->process),
		  is_saved ? timeline_text(timeline, weight->note) ?: "" : "stack not saved" },
		timeline_text(timeline, owner->name),
	};
}

const struct call_path *timeline_path(const struct timeline_profiler *profiler, uint32_t owner,
				      int32_t stack)
{
	const struct profile_item item =
		item_of(profiler, "", &(struct timeline_weight){ owner, .stack = stack });

	return profiles_path_of(profiler->profiles, profiler->definitions, &item);
}

void timeline_add_profile(const struct timeline_profiler *profiler, const char *name,
			  const char *unit)
{
	struct profile *profile = profiles_find(profiler->profiles, name);

	profile->unit = profiles_text(profiler->profiles, unit);
	profile->is_timed = true;
}

void timeline_add_weight(const struct timeline_profiler *profiler, const char *profile,
			 const struct timeline_weight *weight)
{
	const struct profile_item item = item_of(profiler, profile, weight);

	profiles_collect(profiler->profiles, profiler->definitions, &item, NULL, false);
}

static guint hash_weight(const void *weight)
{
	return (guint)XXH3_64bits(weight, KEY_SIZE);
}

static gboolean weights_are_alike(const void *left, const void *right)
{
	return !memcmp(left, right, KEY_SIZE);
}

/* Naming a weight's path is slow, so like weights are summed first. The list has their order. */
struct sums {
	GHashTable *set;
	GPtrArray *list;
};

static struct sums sums_create(void)
{
	return (struct sums){ g_hash_table_new(hash_weight, weights_are_alike),
			      g_ptr_array_new_with_free_func(g_free) };
}

static void sums_add(const struct sums *sums, const struct timeline_weight *weight)
{
	struct timeline_weight *sum = g_hash_table_lookup(sums->set, weight);

	if (sum) {
		sum->amount += weight->amount;
		return;
	}
	sum = g_memdup2(weight, sizeof(*weight));
	g_hash_table_add(sums->set, sum);
	g_ptr_array_add(sums->list, sum);
}

static void sums_finish(const struct sums *sums, const struct timeline_profiler *profiler,
			const char *profile, const char *unit)
{
	timeline_add_profile(profiler, profile, unit);
	for (guint i = 0; i < sums->list->len; i++)
		timeline_add_weight(profiler, profile, sums->list->pdata[i]);
	g_hash_table_unref(sums->set);
	g_ptr_array_unref(sums->list);
}

void timeline_profile_cpu(const struct timeline_profiler *profiler)
{
	const struct timeline *timeline = profiler->timeline;
	const struct sums sums = sums_create();

	LIST_FOR_EACH(thread, timeline->threads)
		THREAD_FOR_EACH_ROW(struct sample_row, sample, thread, TABLE_SAMPLES)
			if (timeline_owner(timeline, sample->owner)->is_chosen)
				sums_add(&sums,
					 &(struct timeline_weight){ sample->owner, sample->stack,
								    .amount = 1 });
	sums_finish(&sums, profiler, CPU_PROFILE, "samples");
}

/* The kernel's threads count only if they are asked for. Until its exec, the command of -c is a
 * copy of spile-run. */
static bool counts_as_waiter(const struct timeline *timeline, const struct timeline_owner *owner)
{
	return owner->is_chosen &&
	       (selection_names_threads(&timeline->selection) ||
		(!owner->is_kernels &&
		 strcmp(timeline_text(timeline, owner->process), "spile-run") != 0));
}

static uint32_t note_on(struct timeline *timeline, const struct wait_row *wait)
{
	const bool began_before = wait->flags & WAIT_BEGAN_UNSEEN;
	const bool goes_on = wait->flags & WAIT_HAS_NO_END && !(wait->flags & WAIT_WAS_WOKEN) &&
			     wait->end == timeline->length;
	const char *note = began_before && goes_on ? "blocked for the whole run" :
			   began_before		   ? "blocked before the run" :
			   goes_on		   ? "still blocked at the end" :
						     NULL;

	return note ? timeline_intern(timeline, note, strlen(note)) : 0;
}

/* Where the range cuts a wait, the time that Spile took from it is cut in proportion. */
static int64_t microseconds_blocked(const struct timeline *timeline, const struct wait_row *wait)
{
	const int64_t whole = wait->woken - wait->start;
	const int64_t part =
		timeline_clamp(timeline, wait->woken) - timeline_clamp(timeline, wait->start);

	if (wait->departure == SPILE_LEFT_HELD || !part)
		return 0;
	return part / 1000 - (int64_t)(wait->held_microseconds * ((double)part / (double)whole));
}

void timeline_profile_off_cpu(const struct timeline_profiler *profiler)
{
	struct timeline *timeline = profiler->timeline;
	const struct sums sums = sums_create();

	LIST_FOR_EACH(thread, timeline->threads) {
		THREAD_FOR_EACH_ROW(struct wait_row, wait, thread, TABLE_WAITS) {
			const int64_t amount = microseconds_blocked(timeline, wait);

			if (amount > 0 &&
			    counts_as_waiter(timeline, timeline_owner(timeline, wait->owner)))
				sums_add(&sums,
					 &(struct timeline_weight){
						 wait->owner, wait->stack, note_on(timeline, wait),
						 wait->kind >= SPILE_WAIT_CONDITION, amount });
		}
	}
	sums_finish(&sums, profiler, OFF_CPU_PROFILE, "microseconds");
}

static bool is_missing(const struct profiles *profiles, const char *name)
{
	LIST_FOR_EACH(profile, profiles->all)
		if (!strcmp(profile->name, name))
			return false;
	return true;
}

void timeline_profile_all(const struct timeline_profiler *profiler)
{
	const uint32_t recorded = profiler->timeline->recorded;

	if (recorded & SPILE_RECORDS_SAMPLES && is_missing(profiler->profiles, CPU_PROFILE))
		timeline_profile_cpu(profiler);
	if (recorded & SPILE_RECORDS_SWITCHES && is_missing(profiler->profiles, OFF_CPU_PROFILE))
		timeline_profile_off_cpu(profiler);
}
