// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/timeline/recording.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/cli/input_limits.h"
#include "lib/cli/memory_limit.h"
#include "runtime/user/capture/reader.h"
#include "runtime/user/capture/renamer.h"
#include "runtime/user/output/run_description.h"
#include "runtime/user/report/collect.h"
#include "runtime/user/report/reports.h"

struct loader {
	struct recording *recording;
	bool has_script, is_too_large;
};

/* An item that asks for a table adds nothing to a profile. */
static bool take_profile_item(const struct recording *recording, const struct profile_item *item)
{
	const enum spile_profile_event event = item->header.event;

	return !(recording->timeline->tables & SCRIPTS_PROFILES) ||
	       (event >= SPILE_PROFILE_TOP_FUNCTIONS && event <= SPILE_PROFILE_TABLE) ||
	       profiles_collect(recording->profiles, recording->definitions, item, NULL, false);
}

static bool take_items(const struct recording *recording, struct body_cursor body)
{
	bool is_valid = true, is_only_timed = true;
	struct timed_item timed;
	struct profile_item profile;

	while (is_valid && body_left(&body)) {
		const uint32_t format = body_take_uint32(&body);

		is_only_timed &= format == SPILE_TIMED_FORMAT;
		if (format == SPILE_TIMED_FORMAT)
			is_valid = item_take_timed(&body, &timed) &&
				   timeline_take(recording->timeline, &timed);
		else if (format == SPILE_PROFILE_FORMAT)
			is_valid = item_take_profile(&body, &profile) &&
				   take_profile_item(recording, &profile);
		else
			is_valid = item_skip_printed(&body, format, &recording->metadata);
	}
	if (!is_only_timed)
		definitions_end_event(recording->definitions);
	return is_valid;
}

static bool take_other(struct loader *loader, const struct spile_record *record)
{
	struct recording *recording = loader->recording;
	const struct body_cursor body = body_of(record);

	if (!loader->has_script) {
		g_autoptr(GBytes) section = g_bytes_new_static(body.at, body_left(&body));

		loader->has_script =
			record->kind == STREAM_SCRIPT &&
			metadata_parse(recording->arena, section, &recording->metadata, NULL);
		return loader->has_script;
	}
	if (record->kind == SPILE_RECORD_ERROR)
		return true;
	if (record->kind < STREAM_TIMES)
		return definitions_take(recording->definitions, record);
	if (!summary_take(&recording->summary, recording->arena, &recording->metadata, record))
		return false;
	if (record->kind == STREAM_DROPPED)
		timeline_start_at(recording->timeline, recording->summary.dropped.until);
	return true;
}

static bool take(void *data, const struct spile_record *record)
{
	struct loader *loader = data;
	const struct recording *recording = loader->recording;
	const bool is_valid = loader->has_script && record->kind < SPILE_RECORD_ERROR ?
				      take_items(recording, body_of(record)) :
				      take_other(loader, record);

	loader->is_too_large = recording->timeline->is_too_large;
	return is_valid && !loader->is_too_large;
}

static bool flush(void *data G_GNUC_UNUSED)
{
	return true;
}

static bool read_capture(struct recording *recording, GBytes *file, bool renames, GError **error)
{
	g_autoptr(GError) failure = NULL;
	struct loader loader = { .recording = recording };

	/* Looking for debug files costs a process for each file, and only these have stacks. */
	const bool has_stacks = recording->timeline->tables &
				(PROFILED_TABLES | TABLE_BIT(TABLE_PATH) | SCRIPTS_PROFILES);
	const struct stream_consumer loading = { take, flush, &loader };
	g_autoptr(renamer_owner) renamer =
		renames && has_stacks ? renamer_create(&loading, false) : NULL;
	const struct stream_consumer consumer = renamer ? renamer_consumer(renamer) : loading;
	struct capture_outcome outcome;

	input_limits_impose(recording->path, g_bytes_get_size(file));

	const bool ok = capture_read_with_outcome(file, &consumer, &outcome, &failure);

	recording->is_snapshot = outcome.is_snapshot;
	recording->summary.end.has_failed |= outcome.failure != NULL;
	g_free(outcome.failure);
	if (ok)
		return true;
	if (loader.is_too_large)
		return fail(error,
			    "%s has too many events for this question, which ran out of memory at "
			    "%.3f s: narrow it with --since and --until, or, " MEMORY_LIMIT_HINT,
			    recording->path, (double)recording->timeline->length / 1e9);
	return fail(error, "%s %s", recording->path, failure->message);
}

static struct recording *load(const char *path, GBytes *file, struct selection selection,
			      uint32_t tables, bool renames, GError **error)
{
	struct arena *arena = arena_create();
	struct recording *recording = ARENA_NEW(arena, struct recording);

	recording->path = path;
	recording->arena = arena;
	recording->definitions = definitions_create();
	recording->timeline = timeline_create(selection, tables);
	recording->profiles = profiles_create();
	recording->profiler =
		(struct timeline_profiler){ recording->timeline, recording->definitions,
					    recording->profiles };
	if (!memory_limit_check(error) || !read_capture(recording, file, renames, error)) {
		recording_destroy(recording);
		return NULL;
	}
	timeline_finish(recording->timeline);
	return recording;
}

struct recording *recording_load(const char *path, struct selection selection, uint32_t tables,
				 GError **error)
{
	g_autoptr(GBytes) file = file_read(path, error);

	return file ? load(path, file, selection, tables, true, error) : NULL;
}

struct recording *recording_load_fresh(const char *label, GBytes *file, uint32_t tables,
				       GError **error)
{
	return load(label, file, WHOLE_RUN, tables, false, error);
}

void recording_destroy(struct recording *recording)
{
	profiles_destroy(recording->profiles);
	timeline_destroy(recording->timeline);
	definitions_destroy(recording->definitions);
	arena_destroy(recording->arena);
}

static bool check_threads(const struct recording *recording, GError **error)
{
	const struct timeline *timeline = recording->timeline;
	const struct selection *selection = &timeline->selection;

	if (!selection_names_threads(selection))
		return true;
	for (uint32_t i = 0; i < timeline->owners->len; i++)
		if (timeline_owner(timeline, i)->is_chosen)
			return true;

	g_autoptr(GString) wanted = g_string_new(NULL);

	if (selection->process)
		g_string_append_printf(wanted, " --process %s", selection->process);
	if (selection->pid)
		g_string_append_printf(wanted, " --pid %d", selection->pid);
	if (selection->tid)
		g_string_append_printf(wanted, " --tid %d", selection->tid);
	return fail(error, "no thread in %s matches%s; the question 'processes' lists what ran",
		    recording->path, wanted->str);
}

bool recording_check_selection(const struct recording *recording, GError **error)
{
	const struct timeline *timeline = recording->timeline;

	if (!(recording->metadata.stack_needs & SPILE_NEEDS_TIMELINE))
		return fail(error,
			    "%s has no timed events, such as 'spile --example record' takes; "
			    "'spile-run --from' gives its script's own output and reports",
			    recording->path);
	if (!timeline->has_started)
		return fail(error, "%s has no events: %s", recording->path,
			    recording->summary.is_cut ?
				    "it was cut short before the recording began" :
				    "its start trigger never fired");
	if (timeline->selection.since >= timeline->length)
		return fail(error, "%s ends at %.3f s, so it has nothing from %.3f s on",
			    recording->path, (double)timeline->length / 1e9,
			    (double)timeline->selection.since / 1e9);
	return check_threads(recording, error);
}

static struct run_description description_of(const struct recording *recording)
{
	return (struct run_description){ &recording->metadata, &recording->summary,
					 recording->timeline, recording->is_snapshot };
}

string_list recording_list_gaps(const struct recording *recording)
{
	const struct run_description run = description_of(recording);
	string_list gaps = run_list_gaps(&run, recording->arena);

	LIST_FOR_EACH(omission, recording->omissions)
		LIST_APPEND(recording->arena, gaps, omission);
	return gaps;
}

void recording_describe(const struct recording *recording)
{
	const struct run_description run = description_of(recording);

	run_describe(&run, recording_list_gaps(recording), recording->profiles);
}

bool recording_write_reports(const struct recording *recording, GPtrArray *paths, GError **error)
{
	const struct run_options options = { .reports = paths };
	struct profiles *profiles = recording->profiles;

	profiles->timed = &recording->profiler;
	profiles->is_partial = profiles->lacks_records = recording_list_gaps(recording).count;
	recording_describe(recording);
	if (reports_check_sizes(&options, profiles, error))
		return reports_write(&options, profiles, error);
	g_prefix_error(error, "%s ", recording->path);
	return false;
}
