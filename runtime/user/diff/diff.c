// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/diff/diff.h"

#include "lib/base/failure.h"
#include "lib/cli/memory_limit.h"
#include "runtime/user/diff/stable_names.h"
#include "runtime/user/report/blame.h"
#include "runtime/user/report/report_size.h"

#include <inttypes.h>
#include <string.h>

/* The image of a location in the C library. Every other location has none. */
#define C_LIBRARY "libc.so"
/* The two runs' weights are summed, and profile_add() would cut a sum that overflows. */
#define HEAVIEST_PROFILE (INT64_MAX >> 1)

#define add_note(diff, ...)                                 \
	LIST_APPEND((diff)->profiles->arena, (diff)->notes, \
		    arena_printf((diff)->profiles->arena, __VA_ARGS__))

enum {
	/* The rest of the memory is for the run that is being added. */
	MEMORY_SHARE_MB = 300,
	/* Each run's names may be written twice, once in each graph. */
	LARGEST_NAMES_GB = 1,
	/* Runs whose lengths differ by more than one part in this many get a note. */
	LENGTH_TOLERANCE = 10,
	/* A sum of many runs has more, which would leave no room for the comparison's own. */
	MOST_FACTS_OF_A_RUN = 32,
};

/* A profile of one name in either run or both. */
struct profile_pair {
	struct profile *held_up, *idle; /* `held_up` has all that is not an idle wait */
	bool is_in[DIFF_SIDES];
};

struct diff *diff_create(void)
{
	struct profiles *profiles = profiles_create();
	struct diff *diff = ARENA_NEW(profiles->arena, struct diff);

	diff->profiles = profiles;
	diff->pairs_by_name = g_hash_table_new(NULL, NULL);
	return diff;
}

void diff_destroy(struct diff *diff)
{
	g_hash_table_unref(diff->pairs_by_name);
	profiles_destroy(diff->profiles);
}

struct diff_weights diff_weights_of(const struct sample *sample)
{
	struct diff_weights weights = { { 0, 0 } };

	for (const struct share *share = sample->shares; share; share = share->next)
		weights.of[share->owner->process] += share->weight;
	return weights;
}

void diff_weights_add(struct diff_weights *sum, struct diff_weights part)
{
	sum->of[DIFF_BEFORE] += part.of[DIFF_BEFORE];
	sum->of[DIFF_AFTER] += part.of[DIFF_AFTER];
}

struct diff_weights diff_scaled(const struct diff_section *section, struct diff_weights weights)
{
	const double before = (double)weights.of[DIFF_BEFORE] * section->scale + 0.5;

	if (section->scale != 1)
		weights.of[DIFF_BEFORE] = (int64_t)MIN(before, (double)HEAVIEST_PROFILE);
	return weights;
}

/* The copying of one run. Its arrays go by the numbers that the run's own profiles gave. */
struct copying {
	struct diff *diff;
	const struct owner *owner;
	const char **names; /* by function */
	const struct location **locations;
};

static void note_file(struct diff *diff, const struct location *copy, const struct location *given)
{
	const char *file =
		profiles_text(diff->profiles, *given->source ? given->source : given->image);

	if (copy->function_number == diff->files.count)
		LIST_APPEND(diff->profiles->arena, diff->files, file);
	diff->files.items[copy->function_number] = file;
}

static const struct location *copy_location(struct copying *copying, const struct location *given)
{
	struct profiles *profiles = copying->diff->profiles;
	const char **name = &copying->names[given->function_number];
	const struct location **copy = &copying->locations[given->number];

	if (!*name) {
		g_autofree char *stable = stable_name_of(given);

		*name = profiles_text(profiles, stable);
	}
	if (*copy)
		return *copy;
	*copy = profiles_location_of_kept_texts(
		profiles,
		(struct location){
			*name,
			profiles_text(profiles, image_is_c_library(given->image) ? C_LIBRARY : ""),
			profiles_text(profiles, ""), .kind = given->kind });
	note_file(copying->diff, *copy, given);
	return *copy;
}

static void copy_sample(struct copying *copying, const struct profile_pair *pair,
			const struct sample *sample)
{
	struct profiles *profiles = copying->diff->profiles;
	g_autoptr(GPtrArray) locations = g_ptr_array_sized_new(sample->path->locations.count);

	LIST_FOR_EACH(location, sample->path->locations)
		g_ptr_array_add(locations, (void *)copy_location(copying, location));

	const struct call_path *path = profiles_path(profiles, locations);

	for (const struct share *share = sample->shares; share; share = share->next)
		profile_add(profiles, share->is_idle ? pair->idle : pair->held_up,
			    &(struct weight){ path, copying->owner, .amount = share->weight });
}

static struct profile_pair *pair_for(struct diff *diff, const struct profile *profile)
{
	const struct profile model = { .name = profiles_text(diff->profiles, profile->name),
				       .unit = profiles_text(diff->profiles, profile->unit) };
	struct profile_pair *pair = g_hash_table_lookup(diff->pairs_by_name, model.name);

	if (pair)
		return pair;
	pair = ARENA_NEW(diff->profiles->arena, struct profile_pair);
	pair->held_up = profiles_make_view(diff->profiles, &model);
	pair->idle = profiles_make_view(diff->profiles, &model);
	g_hash_table_insert(diff->pairs_by_name, (char *)model.name, pair);
	LIST_APPEND(diff->profiles->arena, diff->pairs, pair);
	return pair;
}

static bool copy_profile(struct copying *copying, enum diff_side side,
			 const struct profile *profile, GError **error)
{
	struct diff *diff = copying->diff;
	struct profile_pair *pair = pair_for(diff, profile);
	const uint64_t most = memory_limit_scale(MEMORY_SHARE_MB);
	const char *label = diff->runs[side].label;

	pair->is_in[side] = true;
	if (strcmp(pair->held_up->unit, profile->unit) != 0)
		return fail(error, "%s has the profile '%s' in %s, but %s has it in %s",
			    diff->runs[DIFF_BEFORE].label, profile->name, pair->held_up->unit,
			    label, profile->unit);
	if (profile->total > HEAVIEST_PROFILE)
		return fail(error,
			    "%s has weights in the profile '%s' that are too large to compare",
			    label, profile->name);
	LIST_FOR_EACH(sample, profile->samples) {
		if (sample->path->locations.count > DEEPEST_PATH)
			return fail(error, "%s is too large: a stack may have %d frames", label,
				    DEEPEST_PATH);
		copy_sample(copying, pair, sample);
		if (profiles_size(diff->profiles) > most << 20)
			return fail(error,
				    "%s is too large: a comparison may take %" PRIu64
				    " MB; " MEMORY_LIMIT_HINT,
				    label, most);
	}
	return true;
}

bool diff_add_run(struct diff *diff, enum diff_side side, struct diff_run run,
		  const struct profiles *profiles, GError **error)
{
	const uint64_t most = memory_limit_scale(LARGEST_NAMES_GB);
	g_autofree const char **names = g_new0(const char *, profiles->functions.count);
	g_autofree const struct location **locations =
		g_new0(const struct location *, profiles->locations.count);
	struct copying copying = {
		diff, profiles_owner(diff->profiles, (struct owner){ .process = (int32_t)side }),
		names, locations
	};

	run.label = profiles_text(diff->profiles, run.label);
	LIST_FOR_EACH(gap, run.gaps)
		add_note(diff, "In %s, %s.", run.label, gap);
	run.gaps = (string_list){ 0 };
	diff->runs[side] = run;
	for (uint32_t i = 0; i < MIN(profiles->facts.count, MOST_FACTS_OF_A_RUN); i++)
		profiles_add_fact(diff->profiles, "%s%s", diff_fact_prefix(side),
				  profiles->facts.items[i]);
	if (report_exceeds(REPORT_FOLDED, profiles, most << 30))
		return fail(error,
			    "%s is too large to compare: its stacks may repeat %" PRIu64
			    " GB of names; " MEMORY_LIMIT_HINT,
			    run.label, most);
	LIST_FOR_EACH(profile, profiles->all)
		if (!copy_profile(&copying, side, profile, error))
			return false;
	return true;
}

static bool charges_callers(const struct profile_pair *pair)
{
	int64_t in_scheduler = 0;

	LIST_FOR_EACH(sample, pair->held_up->samples)
		in_scheduler += path_is_blocked(sample->path) ? sample->weight : 0;
	return pair->idle->total || in_scheduler > pair->held_up->total / 2 ||
	       profile_name_charges_callers(pair->held_up->name);
}

/* The process that has over half of a run's weight and none of the other run's, or NULL. */
static const struct location *lone_main_process(const struct diff_section *section,
						enum diff_side side)
{
	const struct location *leader = NULL;
	struct diff_weights weights = { { 0, 0 } };
	int64_t lead = 0;

	/* This is Boyer and Moore's majority vote. */
	LIST_FOR_EACH(sample, section->profile->samples) {
		const struct location *process = sample->path->locations.items[0];
		const int64_t weight = diff_weights_of(sample).of[side];

		lead += process == leader ? weight : -weight;
		if (lead < 0) {
			leader = process;
			lead = -lead;
		}
	}
	LIST_FOR_EACH(sample, section->profile->samples)
		if (sample->path->locations.items[0] == leader)
			diff_weights_add(&weights, diff_weights_of(sample));
	return leader && leader->kind == LOCATION_PROCESS && !weights.of[!side] &&
			       weights.of[side] > section->total.of[side] / 2 ?
		       leader :
		       NULL;
}

/* Two builds of a program often have two names, and then no path would be in both runs. They get
 * one root, which has both names. */
static void join_main_processes(struct profiles *profiles, struct diff_section *section)
{
	const struct location *before = lone_main_process(section, DIFF_BEFORE),
			      *after = lone_main_process(section, DIFF_AFTER);

	if (!before || !after)
		return;

	g_autofree char *name = g_strdup_printf("%s -> %s", before->function, after->function);
	const struct location *root =
		profiles_location(profiles, (struct location){ name, .kind = LOCATION_PROCESS });
	struct profile *joined = profiles_make_view(profiles, section->profile);

	LIST_FOR_EACH(sample, section->profile->samples) {
		g_autoptr(GPtrArray) locations = g_ptr_array_new();

		LIST_FOR_EACH(location, sample->path->locations)
			g_ptr_array_add(locations,
					(void *)(location == before || location == after ?
							 root :
							 location));

		const struct call_path *path = profiles_path(profiles, locations);

		for (const struct share *share = sample->shares; share; share = share->next)
			profile_add(
				profiles, joined,
				&(struct weight){ path, share->owner, .amount = share->weight });
	}
	section->profile = joined;
}

/* Samples that were taken at two known rates are brought to that of the run after. */
static void match_rates(struct diff *diff, struct diff_section *section)
{
	const int64_t before = diff->runs[DIFF_BEFORE].sample_rate,
		      after = diff->runs[DIFF_AFTER].sample_rate;

	if (before <= 0 || after <= 0 || before == after ||
	    strcmp(section->profile->name, "cpu") != 0 ||
	    strcmp(section->profile->unit, "samples") != 0)
		return;
	section->scale = (double)after / (double)before;
	add_note(diff,
		 "The runs took %" PRId64 " and %" PRId64
		 " samples a second, so the samples before are scaled to the later rate.",
		 before, after);
}

static void add_section(struct diff *diff, const struct profile_pair *pair, enum diff_waits waits)
{
	static const char *const endings[] = {
		[DIFF_ALL] = "", [DIFF_HELD_UP] = " held up", [DIFF_IDLE] = " idle"
	};
	struct arena *arena = diff->profiles->arena;
	const struct profile *profile = waits == DIFF_IDLE ? pair->idle : pair->held_up;
	struct diff_section section = { arena_printf(arena, "%s%s", profile->name, endings[waits]),
					waits, profile, .scale = 1,
					.charges_callers = charges_callers(pair) };

	LIST_FOR_EACH(sample, profile->samples)
		diff_weights_add(&section.total, diff_weights_of(sample));
	if (diff->is_normalized && section.total.of[DIFF_BEFORE] && section.total.of[DIFF_AFTER])
		section.scale = (double)section.total.of[DIFF_AFTER] /
				(double)section.total.of[DIFF_BEFORE];
	else if (diff->is_normalized && profile->total)
		add_note(diff, "'%s' is not normalized, since one run has nothing in it.",
			 section.title);
	else
		match_rates(diff, &section);
	join_main_processes(diff->profiles, &section);
	LIST_APPEND(arena, diff->sections, section);
}

static void note_lengths(struct diff *diff)
{
	const int64_t before = diff->runs[DIFF_BEFORE].duration,
		      after = diff->runs[DIFF_AFTER].duration;

	if (diff->is_normalized)
		return;
	if (!before || !after)
		add_note(
			diff,
			"Weights are as recorded. If the runs differ in their sampling rate or in how much work they cover, --normalize compares shares.");
	else if (ABS(after - before) > MIN(before, after) / LENGTH_TOLERANCE)
		add_note(
			diff,
			"The runs lasted %.3f s and %.3f s. If they did not do the same work, --normalize compares shares.",
			(double)before / 1e9, (double)after / 1e9);
}

static char *list_profiles(const struct diff *diff, enum diff_side side)
{
	GString *names = g_string_new(NULL);

	LIST_FOR_EACH(pair, diff->pairs)
		if (pair->is_in[side])
			g_string_append_printf(names, "%s'%s'", names->len ? ", " : "",
					       pair->held_up->name);
	if (!names->len)
		g_string_append(names, "none");
	return g_string_free(names, FALSE);
}

bool diff_finish(struct diff *diff, bool normalizes, GError **error)
{
	diff->is_normalized = normalizes;
	LIST_FOR_EACH(pair, diff->pairs) {
		if (!pair->is_in[DIFF_BEFORE] || !pair->is_in[DIFF_AFTER]) {
			add_note(diff, "Only %s has the profile '%s', so it is not compared.",
				 diff->runs[pair->is_in[DIFF_AFTER]].label, pair->held_up->name);
		} else if (pair->idle->total) {
			add_section(diff, pair, DIFF_HELD_UP);
			add_section(diff, pair, DIFF_IDLE);
		} else {
			add_section(diff, pair, DIFF_ALL);
		}
	}
	note_lengths(diff);
	if (diff->sections.count)
		return true;

	g_autofree char *before = list_profiles(diff, DIFF_BEFORE);
	g_autofree char *after = list_profiles(diff, DIFF_AFTER);

	return fail(error, "the runs have no profile in common: %s has %s, and %s has %s",
		    diff->runs[DIFF_BEFORE].label, before, diff->runs[DIFF_AFTER].label, after);
}
