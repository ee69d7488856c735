// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/query/recording.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/text.h"
#include "lib/cli/input_limits.h"
#include "lib/cli/memory_limit.h"
#include "runtime/user/capture/reader.h"
#include "runtime/user/capture/renamer.h"
#include "runtime/user/report/collect.h"

#include <inttypes.h>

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

static void take_run_facts(struct recording *recording, struct body_cursor body)
{
	for (size_t length; body_left(&body);
	     body_take_bytes(&body, MIN(length + 1, body_left(&body)))) {
		length = strnlen(body.at, body_left(&body));

		g_autofree char *entry = g_strndup(body.at, length);
		g_autofree char *printable = text_printable(entry);

		LIST_APPEND(recording->arena, recording->run_facts,
			    arena_strdup(recording->arena, printable));
	}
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
	if (record->kind == STREAM_RUN)
		take_run_facts(recording, body);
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

static bool read_capture(struct recording *recording, GError **error)
{
	g_autoptr(GBytes) file = file_read(recording->path, error);
	g_autoptr(GError) failure = NULL;
	struct loader loader = { .recording = recording };

	if (!file)
		return false;

	/* Looking for debug files costs a process for each file, and only these have stacks. */
	const bool has_stacks = recording->timeline->tables &
				(PROFILED_TABLES | TABLE_BIT(TABLE_PATH) | SCRIPTS_PROFILES);
	const struct stream_consumer loading = { take, flush, &loader };
	g_autoptr(renamer_owner) renamer = has_stacks ? renamer_create(&loading, false) : NULL;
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

struct recording *recording_load(const char *path, struct selection selection, uint32_t tables,
				 GError **error)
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
	if (!memory_limit_check(error) || !read_capture(recording, error)) {
		recording_destroy(recording);
		return NULL;
	}
	timeline_finish(recording->timeline);
	return recording;
}

void recording_destroy(struct recording *recording)
{
	profiles_destroy(recording->profiles);
	timeline_destroy(recording->timeline);
	definitions_destroy(recording->definitions);
	arena_destroy(recording->arena);
}

const char *recording_fact(const struct recording *recording, const char *key)
{
	LIST_FOR_EACH(entry, recording->run_facts)
		if (g_str_has_prefix(entry, key))
			return entry + strlen(key);
	return NULL;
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

/* A hit that was skipped or missed leaves no trace of its time, and nor does a CPU's last loss. */
static uint64_t count_unplaced_losses(const struct recording *recording)
{
	const struct stream_end *end = &recording->summary.end;
	uint64_t count = end->totals.lost_records;

	LIST_FOR_EACH(loss, recording->timeline->losses)
		count -= MIN(loss.records, count);
	count += end->totals.cut_records + end->totals.suppressed_errors + end->cpu_losses.hits;
	for (enum spile_skip_cause cause = 0; cause < SPILE_SKIP_CAUSES; cause++)
		count += end->totals.skipped[cause];
	LIST_FOR_EACH(losses, recording->summary.losses)
		for (enum spile_miss_cause cause = 0; cause < SPILE_MISS_CAUSES; cause++)
			count += losses.misses[cause];
	return count;
}

static struct timeline_loss sum_losses_in_range(const struct timeline *timeline)
{
	struct timeline_loss sum = { INT64_MAX, 0, 0 };

	LIST_FOR_EACH(loss, timeline->losses)
		if (loss.end > timeline->selection.since && loss.start < timeline->selection.until)
			sum = (struct timeline_loss){ MIN(sum.start, loss.start),
						      MAX(sum.end, loss.end),
						      sum.records + loss.records };
	return sum;
}

static const char *events_were(uint64_t count)
{
	return count == 1 ? "event was" : "events were";
}

string_list recording_list_gaps(const struct recording *recording)
{
	const struct timeline *timeline = recording->timeline;
	const struct summary *summary = &recording->summary;
	const struct timeline_loss placed = sum_losses_in_range(timeline);
	const uint64_t unplaced = count_unplaced_losses(recording);
	struct arena *arena = recording->arena;
	string_list gaps = { 0 };

#define ADD_GAP(...) LIST_APPEND(arena, gaps, arena_printf(arena, __VA_ARGS__))
	if (placed.records)
		ADD_GAP("%" PRIu64 " %s lost between %.3f s and %.3f s, when a buffer was "
			"full; -s gives a run larger ones",
			placed.records, events_were(placed.records), (double)placed.start / 1e9,
			(double)placed.end / 1e9);
	if (unplaced)
		ADD_GAP("%" PRIu64 " %s lost or skipped, and it is not known when", unplaced,
			events_were(unplaced));
	if (recording->is_snapshot)
		ADD_GAP("the capture is a snapshot, so any skipped hits were not yet counted");
	if (summary->end.unkept_stacks)
		ADD_GAP("there was no room to keep a stack %" PRIu64 " times",
			summary->end.unkept_stacks);
	LIST_FOR_EACH(losses, summary->losses)
		if (losses.failure) {
			ADD_GAP("some probes were not armed; 'spile-run --from' names them");
			break;
		}
	if (timeline->selection.until == timeline->length && summary->is_cut)
		ADD_GAP("the capture was cut short, before its run ended");
	if (timeline->selection.until == timeline->length && summary->end.has_failed)
		ADD_GAP("an error ended the run early");
#undef ADD_GAP
	LIST_FOR_EACH(omission, recording->omissions)
		LIST_APPEND(arena, gaps, omission);
	return gaps;
}
