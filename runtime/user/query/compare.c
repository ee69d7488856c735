// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/query/compare.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/text.h"
#include "lib/cli/memory_limit.h"
#include "runtime/user/capture/reader.h"
#include "runtime/user/diff/formats.h"
#include "runtime/user/timeline/recording.h"
#include "runtime/user/report/formats.h"

enum {
	USUAL_TOP = 25,
};

static bool refuse_range(const char *path, GError **error)
{
	return fail(
		error,
		"%s has no timed events, so --since and --until cannot apply to it; 'spile --example record' takes them",
		path);
}

bool comparison_check_range(const char *path, GError **error)
{
	g_autoptr(GBytes) file = file_read(path, error);

	return file && (capture_is_one(file) || refuse_range(path, error));
}

/* Takes the weights of other threads out of a profile that was not made from a timeline. Returns
 * whether any weight is left. */
static bool keep_chosen(struct profile *profile, const struct selection *selection)
{
	g_autofree char *short_name = text_as_process_name(selection->process);
	g_autofree char *name = short_name ? text_printable(selection->process) : NULL;

	LIST_FOR_EACH(sample, profile->samples) {
		const char *process = sample->path->locations.items[0]->function;
		const bool has_name =
			!name || !strcmp(process, name) || !strcmp(process, short_name);

		for (struct share *share = sample->shares; share; share = share->next) {
			if (has_name &&
			    (!selection->pid || share->owner->process == selection->pid) &&
			    (!selection->tid || share->owner->thread == selection->tid))
				continue;
			sample->weight -= share->weight;
			profile->total -= share->weight;
			profile->idle_total -= share->is_idle ? share->weight : 0;
			share->weight = 0;
		}
	}
	return profile->total;
}

static bool choose_threads(struct profiles *profiles, const struct selection *selection,
			   const char *path, GError **error)
{
	bool has_any = false;

	if (!selection_names_threads(selection))
		return true;
	LIST_FOR_EACH(profile, profiles->all)
		has_any |= keep_chosen(profile, selection);
	return has_any ||
	       fail(error, "no weight in %s is of a thread that --process, --pid or --tid chooses",
		    path);
}

static bool add_saved_profile(struct diff *diff, const struct comparison *comparison,
			      enum diff_side side, GBytes *file, GError **error)
{
	const char *path = comparison->paths[side];
	struct profiles *profiles = profiles_create();
	bool ok = read_pprof(profiles, file, error);

	if (!ok)
		g_prefix_error(error, "%s ", path);
	ok = ok && choose_threads(profiles, &comparison->selections[side], path, error) &&
	     diff_add_run(diff, side, (struct diff_run){ path, .is_partial = profiles->is_partial },
			  profiles, error);
	profiles_destroy(profiles);
	return ok;
}

static bool add_recording(struct diff *diff, const struct comparison *comparison,
			  enum diff_side side, const struct recording *recording, GError **error)
{
	const struct timeline *timeline = recording->timeline;
	const struct selection *wanted = &comparison->selections[side];
	const bool is_timed = recording->metadata.stack_needs & SPILE_NEEDS_TIMELINE;
	struct diff_run run = { recording->path, .gaps = recording_list_gaps(recording) };

	if (!is_timed && comparison->has_range)
		return refuse_range(recording->path, error);
	if (!choose_threads(recording->profiles, wanted, recording->path,
			    is_timed ? NULL : error) &&
	    !is_timed)
		return false;
	if (is_timed) {
		if (!recording_check_selection(recording, error))
			return false;
		timeline_profile_all(&recording->profiler);
		run.duration = timeline->selection.until - timeline->selection.since;
		run.sample_rate = timeline->sample_rate;
	}
	recording_describe(recording);
	run.is_partial = run.gaps.count || recording->profiles->is_partial;
	return diff_add_run(diff, side, run, recording->profiles, error);
}

/* The profiles that a script made itself have no times, so a range leaves them out. */
static bool add_capture(struct diff *diff, const struct comparison *comparison, enum diff_side side,
			GError **error)
{
	struct recording *recording = recording_load(
		comparison->paths[side], comparison->selections[side],
		PROFILED_TABLES | (comparison->has_range ? 0 : SCRIPTS_PROFILES), error);
	const bool ok = recording && add_recording(diff, comparison, side, recording, error);

	g_clear_pointer(&recording, recording_destroy);
	return ok;
}

static bool add_file(struct diff *diff, const struct comparison *comparison, enum diff_side side,
		     GError **error)
{
	const char *path = comparison->paths[side];
	g_autoptr(GBytes) file = file_read(path, error);

	if (!file)
		return false;
	if (capture_is_one(file))
		return g_file_test(path, G_FILE_TEST_IS_REGULAR) ?
			       add_capture(diff, comparison, side, error) :
			       fail(error, "%s is a pipe, and --diff needs a capture to be a file",
				    path);

	const uint8_t *start = bytes_region(file, 0, 2);

	if (!start || memcmp(start, "\x1f\x8b", 2) != 0)
		return fail(error, "%s is neither a capture of --record nor a .pb.gz report", path);
	return add_saved_profile(diff, comparison, side, file, error);
}

bool comparison_answer(const struct comparison *comparison, const struct request *request,
		       GError **error)
{
	const struct diff_rows rows = { request->top ?: USUAL_TOP, comparison->sorts_by_total };
	g_autoptr(diff_owner) diff = diff_create();

	if (!memory_limit_check(error) || !add_file(diff, comparison, DIFF_BEFORE, error) ||
	    !add_file(diff, comparison, DIFF_AFTER, error) ||
	    !diff_finish(diff, comparison->normalizes, error))
		return false;
	(request->is_json ? diff_write_json : diff_write_text)(stdout, diff, rows);
	if (fflush(stdout) || ferror(stdout))
		return fail_errno(error, "cannot write the answer");
	return diff_reports_write(request->reports, diff, rows, error);
}
