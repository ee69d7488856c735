// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/cli/replay.h"

#include "lib/base/failure.h"
#include "runtime/user/capture/reader.h"
#include "runtime/user/output/presentation.h"
#include "runtime/user/process/command.h"
#include "runtime/user/report/collect.h"
#include "runtime/user/report/reports.h"
#include "runtime/user/stream/metadata.h"
#include "runtime/user/stream/records.h"

#include <inttypes.h>

/* A consumer that notes what the capture says of itself, on the way to the presentation. */
struct replay {
	struct run_options options; /* a copy, which loses its reports if the capture is damaged */
	const char *path;
	struct sink *sink;
	struct presentation *presentation;
	struct profiles *profiles; /* the presentation's */
	struct stream_consumer presented;
	GError *refusal; /* reads on from the file's name */
	bool has_script, is_cut, has_dropped;
};

struct replay *replay_create(const struct run_options *options, const char *path, GError **error)
{
	struct sink *sink = reports_check(options, error) ? sink_open(options, error) : NULL;

	if (!sink)
		return NULL;

	struct replay *replay = g_new(struct replay, 1);

	*replay = (struct replay){ *options, path, .sink = sink };
	replay->presentation = presentation_create(&replay->options, sink, COMMANDS_IGNORED);
	replay->presented = presentation_consumer(replay->presentation);
	replay->profiles = presentation_profiles(replay->presentation);
	replay->profiles->is_replayed = true;
	sink_guard_terminal(sink);
	return replay;
}

static bool check_script(struct replay *replay, const struct spile_record *record)
{
	const struct body_cursor body = body_of(record);
	g_autoptr(GBytes) section = g_bytes_new_static(body.at, body_left(&body));
	struct arena *arena = arena_create();
	struct metadata metadata;

	if (!metadata_parse(arena, section, &metadata, &replay->refusal))
		g_prefix_error(&replay->refusal, "was recorded by a module that ");
	else if (replay->options.reports->len &&
		 !(metadata.stack_needs & (SPILE_NEEDS_PROFILES | SPILE_NEEDS_TIMELINE)))
		fail(&replay->refusal,
		     "has nothing for --report: its script never calls profile_add() or span_record()");
	arena_destroy(arena);
	replay->has_script = !replay->refusal;
	return replay->has_script;
}

/* These notices change what the output means, so -w does not hide them. */
static void note_dropped(struct replay *replay, const struct spile_record *record)
{
	struct body_cursor body = body_of(record);
	struct stream_dropped dropped;

	if (!replay->has_dropped && body_take(&body, &dropped, sizeof(dropped)))
		notice("%s is from a flight recorder, which dropped the older output, of %" PRIu64
		       " probe hits",
		       replay->path, dropped.records);
	replay->has_dropped = true;
}

static bool take(void *data, const struct spile_record *record)
{
	struct replay *replay = data;

	if (record->kind == STREAM_SCRIPT && !replay->has_script && !check_script(replay, record))
		return false;
	if (record->kind == STREAM_DROPPED)
		note_dropped(replay, record);
	replay->is_cut |= record->kind == STREAM_CUT;
	return replay->presented.take(replay->presented.data, record);
}

static bool flush(void *data)
{
	const struct replay *replay = data;

	return replay->presented.flush(replay->presented.data);
}

struct stream_consumer replay_consumer(struct replay *replay)
{
	return (struct stream_consumer){ take, flush, replay };
}

/* Output that cannot be written stops the reading too, and the presentation names that cause. */
static bool read_capture(struct replay *replay, GBytes *capture,
			 const struct stream_consumer *first, struct capture_outcome *outcome,
			 GError **error)
{
	g_autoptr(GError) failure = NULL;

	if (capture_read_with_outcome(capture, first, outcome, &failure))
		return true;
	return sink_flush(replay->sink, NULL) &&
	       fail(error, "%s %s", replay->path, (replay->refusal ?: failure)->message);
}

/* A live table's last printing comes from the script's end, which such a capture does not have. */
static void make_up_for_the_end(const struct replay *replay)
{
	g_autoptr(GString) tables = g_string_new(NULL);

	profiles_finish_tables(replay->profiles, tables);
	sink_write(replay->sink, tables->str, tables->len);
	sink_flush(replay->sink, NULL);
	if (replay->is_cut)
		notice("%s was cut short, as by a kill or a full disk: it lacks the rest of the run, and the count of its losses",
		       replay->path);
	else
		notice("%s is a snapshot of a run that went on: it lacks the script's end, and the count of its losses",
		       replay->path);
}

static bool repeat_outcome(const struct replay *replay, const struct capture_outcome *outcome,
			   GError **error)
{
	if (outcome->command_status && !replay->options.hide_warnings)
		command_warn_of_failure(outcome->command_status);
	if (outcome->failure)
		return fail(error, "the recorded run failed: %s", outcome->failure);
	return !outcome->command_status;
}

bool replay_present(struct replay *replay, GBytes *capture, const struct stream_consumer *first,
		    GError **error)
{
	g_autoptr(GPtrArray) no_reports = g_ptr_array_new();
	g_autoptr(GError) failure = NULL;
	struct capture_outcome outcome;
	bool ok = read_capture(replay, capture, first, &outcome, &failure);

	if (!ok)
		replay->options.reports = no_reports;
	else if (replay->is_cut || outcome.is_snapshot)
		make_up_for_the_end(replay);
	replay->profiles->is_snapshot = outcome.is_snapshot;
	replay->profiles->lacks_records =
		replay->is_cut || replay->has_dropped || outcome.is_snapshot;
	ok &= presentation_finish(replay->presentation, failure ? NULL : &failure);
	ok &= repeat_outcome(replay, &outcome, failure ? NULL : &failure);
	if (failure)
		g_propagate_error(error, g_steal_pointer(&failure));
	g_free(outcome.failure);
	sink_close(replay->sink);
	g_clear_error(&replay->refusal);
	g_free(replay);
	return ok;
}
