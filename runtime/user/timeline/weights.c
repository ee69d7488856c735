// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/timeline/weights.h"

#include "runtime/user/report/collect.h"

#include <xxhash.h>

/* A weight is known by all but its amount and its time. */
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

const struct call_path *timeline_weight_path(const struct timeline_profiler *profiler,
					     const struct timeline_weight *weight)
{
	const struct profile_item item = item_of(profiler, "", weight);

	return profiles_path_of(profiler->profiles, profiler->definitions, &item);
}

const struct call_path *timeline_path(const struct timeline_profiler *profiler, uint32_t owner,
				      int32_t stack)
{
	return timeline_weight_path(profiler, &(struct timeline_weight){ owner, .stack = stack });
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

static void add_to_sums(void *data, const struct timeline_weight *weight)
{
	const struct sums *sums = data;
	struct timeline_weight *sum = g_hash_table_lookup(sums->set, weight);

	if (sum) {
		sum->amount += weight->amount;
		return;
	}
	sum = g_memdup2(weight, sizeof(*weight));
	g_hash_table_add(sums->set, sum);
	g_ptr_array_add(sums->list, sum);
}

bool timeline_profile(const struct timeline_profiler *profiler, const struct weight_source *source,
		      GError **error)
{
	g_autoptr(GHashTable) set = g_hash_table_new(hash_weight, weights_are_alike);
	g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(g_free);
	struct profile *profile = profiles_find(profiler->profiles, source->name);
	struct sums sums = { set, list };

	profile->unit = profiles_text(profiler->profiles, source->unit);
	profile->source = source;
	if (!source->visit(source, profiler->timeline,
			   (struct weight_visitor){ add_to_sums, &sums }, error))
		return false;
	for (guint i = 0; i < list->len; i++) {
		struct timeline_weight *sum = list->pdata[i];

		sum->amount /= source->is_in_nanoseconds ? 1000 : 1;

		const struct profile_item item = item_of(profiler, source->name, sum);

		profiles_collect(profiler->profiles, profiler->definitions, &item, NULL, false);
	}
	return true;
}

static bool visit_samples(const struct weight_source *source G_GNUC_UNUSED,
			  struct timeline *timeline, struct weight_visitor visitor,
			  GError **error G_GNUC_UNUSED)
{
	LIST_FOR_EACH(thread, timeline->threads)
		THREAD_FOR_EACH_ROW(struct sample_row, sample, thread, TABLE_SAMPLES)
			if (timeline_owner(timeline, sample->owner)->is_chosen)
				visitor.take(visitor.data,
					     &(struct timeline_weight){
						     sample->owner, sample->stack, .amount = 1,
						     sample->start, sample->start });
	return true;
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

struct timeline_weight timeline_weigh_wait(struct timeline *timeline, const struct wait_row *wait)
{
	const int64_t amount = microseconds_blocked(timeline, wait);

	if (amount <= 0 || !counts_as_waiter(timeline, timeline_owner(timeline, wait->owner)))
		return (struct timeline_weight){ 0 };
	return (struct timeline_weight){ wait->owner,
					 wait->stack,
					 note_on(timeline, wait),
					 wait->kind >= SPILE_WAIT_CONDITION,
					 amount,
					 timeline_clamp(timeline, wait->start),
					 timeline_clamp(timeline, wait->woken) };
}

static bool visit_waits(const struct weight_source *source G_GNUC_UNUSED, struct timeline *timeline,
			struct weight_visitor visitor, GError **error G_GNUC_UNUSED)
{
	LIST_FOR_EACH(thread, timeline->threads) {
		THREAD_FOR_EACH_ROW(struct wait_row, wait, thread, TABLE_WAITS) {
			const struct timeline_weight weight = timeline_weigh_wait(timeline, wait);

			if (weight.amount)
				visitor.take(visitor.data, &weight);
		}
	}
	return true;
}

/* The walk adds the latest step first. The path leads through threads that the run did not cover,
 * so only naming threads leaves any out. */
static bool visit_steps(const struct weight_source *source G_GNUC_UNUSED, struct timeline *timeline,
			struct weight_visitor visitor, GError **error G_GNUC_UNUSED)
{
	LIST_FOR_EACH(thread, timeline->threads) {
		for (uint32_t i = thread_row_count(thread, TABLE_PATH); i--;) {
			const struct step_row *step =
				&g_array_index(thread->rows[TABLE_PATH], struct step_row, i);

			if (!selection_names_threads(&timeline->selection) ||
			    timeline_owner(timeline, step->owner)->is_chosen)
				visitor.take(visitor.data,
					     &(struct timeline_weight){
						     step->owner, step->stack, step->state,
						     .amount = step->end - step->start, step->start,
						     step->end });
		}
	}
	return true;
}

const struct weight_source cpu_weights = { "cpu", "samples", .visit = visit_samples };
const struct weight_source off_cpu_weights = { "off-CPU", "microseconds", .visit = visit_waits };
const struct weight_source critical_path_weights = { "critical-path", "microseconds",
						     .is_in_nanoseconds = true,
						     .visit = visit_steps };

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

	if (recorded & SPILE_RECORDS_SAMPLES && is_missing(profiler->profiles, cpu_weights.name))
		timeline_profile(profiler, &cpu_weights, NULL);
	if (recorded & SPILE_RECORDS_SWITCHES &&
	    is_missing(profiler->profiles, off_cpu_weights.name))
		timeline_profile(profiler, &off_cpu_weights, NULL);
}
