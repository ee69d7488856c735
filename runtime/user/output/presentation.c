// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/output/presentation.h"

#include "lib/base/failure.h"
#include "lib/cli/memory_limit.h"
#include "runtime/user/output/render.h"
#include "runtime/user/output/run_description.h"
#include "runtime/user/report/reports.h"
#include "runtime/user/timeline/critical_path.h"
#include "runtime/user/timeline/path_end.h"
#include "runtime/user/timeline/weights.h"

enum stage {
	AWAITING_SCRIPT,
	RUNNING,
	ENDED
};

struct presentation {
	const struct run_options *options;
	struct arena *arena;
	enum stage stage;
	bool is_damaged; /* some record was not valid */
	struct renderer renderer;
	struct summary summary;
};

struct presentation *presentation_create(const struct run_options *options, struct sink *sink,
					 enum command_policy commands)
{
	struct arena *arena = arena_create();
	struct presentation *presentation = ARENA_NEW(arena, struct presentation);

	presentation->options = options;
	presentation->arena = arena;
	presentation->renderer = (struct renderer){
		.definitions = definitions_create(),
		.sink = sink,
		.profiles = profiles_create(),
		.commands = commands == COMMANDS_RUN ? system_commands_create() : NULL,
		.hide_warnings = options->hide_warnings,
		.warnings_shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	return presentation;
}

static bool writes_page(const struct presentation *presentation)
{
	return reports_include(presentation->options->reports, REPORT_HTML);
}

static bool take_script(struct presentation *presentation, struct body_cursor body)
{
	g_autoptr(GBytes) section = g_bytes_new_static(body.at, body_left(&body));

	if (!metadata_parse(presentation->arena, section, &presentation->renderer.metadata, NULL))
		return false;
	if (presentation->renderer.metadata.stack_needs & SPILE_NEEDS_TIMELINE &&
	    presentation->options->reports->len)
		presentation->renderer.timeline = timeline_create(
			WHOLE_RUN, PROFILED_TABLES | STATE_TABLES |
					   (writes_page(presentation) ? CRITICAL_PATH_TABLES : 0));
	presentation->stage = RUNNING;
	sink_start(presentation->renderer.sink);
	return true;
}

/* Takes any record but an event of a running script. */
static bool take_other(struct presentation *presentation, const struct spile_record *record)
{
	if (presentation->stage == ENDED || record->size < sizeof(*record))
		return false;
	if (presentation->stage == AWAITING_SCRIPT)
		return record->kind == STREAM_SCRIPT && take_script(presentation, body_of(record));
	if (record->kind < STREAM_TIMES)
		return definitions_take(presentation->renderer.definitions, record);
	if (!summary_take(&presentation->summary, presentation->arena,
			  &presentation->renderer.metadata, record))
		return false;
	if (record->kind == STREAM_DROPPED && presentation->renderer.timeline)
		timeline_start_at(presentation->renderer.timeline,
				  presentation->summary.dropped.until);
	if (record->kind == STREAM_END || record->kind == STREAM_CUT)
		presentation->stage = ENDED;
	return true;
}

static bool take(void *data, const struct spile_record *record)
{
	struct presentation *presentation = data;
	const bool is_valid = record->kind < STREAM_SCRIPT && presentation->stage == RUNNING ?
				      render_event(&presentation->renderer, record) :
				      take_other(presentation, record);

	if (!is_valid)
		presentation->is_damaged = true;
	return is_valid;
}

static bool flush(void *data)
{
	const struct presentation *presentation = data;

	return sink_flush(presentation->renderer.sink, NULL) && !presentation->is_damaged;
}

struct stream_consumer presentation_consumer(struct presentation *presentation)
{
	return (struct stream_consumer){ take, flush, presentation };
}

struct profiles *presentation_profiles(const struct presentation *presentation)
{
	return presentation->renderer.profiles;
}

static bool check_stream(const struct presentation *presentation, GError **error)
{
	if (presentation->is_damaged)
		return fail(error, "the module is damaged: its records do not match its metadata");
	return presentation->stage == ENDED || fail(error, "the run's records end too early");
}

static void profile_timeline(const struct presentation *presentation,
			     const struct timeline_profiler *profiler)
{
	struct timeline *timeline = profiler->timeline;

	timeline_finish(timeline);
	timeline_profile_all(profiler);
	if (writes_page(presentation))
		path_find_if_possible(timeline,
				      summary_fact(&presentation->summary, STREAM_KEY_TARGET));
	profiler->profiles->timed = profiler;
	if (timeline->is_too_large)
		notice("warning: the reports have only the first %.3f s; " MEMORY_LIMIT_HINT,
		       (double)timeline->length / 1e9);
}

static bool write_reports(const struct presentation *presentation, GError **error)
{
	const struct renderer *renderer = &presentation->renderer;
	struct profiles *profiles = renderer->profiles;
	const struct run_description run = { &renderer->metadata, &presentation->summary,
					     renderer->timeline, profiles->is_snapshot };

	run_describe(&run, run_list_gaps(&run, presentation->arena), profiles);
	if (!profiles->is_replayed || reports_check_sizes(presentation->options, profiles, error))
		return reports_write(presentation->options, profiles, error);
	g_prefix_error(error, "the capture ");
	return false;
}

/* Whatever has failed, the results so far are still reported. `error` gets the first failure. */
bool presentation_finish(struct presentation *presentation, GError **error)
{
	struct renderer *renderer = &presentation->renderer;
	const struct summary *summary = &presentation->summary;
	const struct timeline_profiler profiler = { renderer->timeline, renderer->definitions,
						    renderer->profiles };
	bool ok = sink_flush(renderer->sink, error) && check_stream(presentation, error);

	renderer->profiles->lacks_records |=
		renderer->timeline &&
		(renderer->timeline->is_too_large || summary->end.totals.lost_records);
	renderer->profiles->is_partial =
		summary->end.has_failed || renderer->profiles->lacks_records;
	if (renderer->timeline)
		profile_timeline(presentation, &profiler);
	if (summary->end.has_started)
		ok &= write_reports(presentation, ok ? error : NULL);
	g_clear_pointer(&renderer->commands, system_commands_finish);
	ok = ok && summary_print_times(summary, &renderer->metadata, renderer->sink, error);
	summary_warn(summary, &renderer->metadata);
	ok &= !summary->end.totals.errors;

	g_hash_table_unref(renderer->warnings_shown);
	profiles_destroy(renderer->profiles);
	g_clear_pointer(&renderer->timeline, timeline_destroy);
	definitions_destroy(renderer->definitions);
	arena_destroy(presentation->arena);
	return ok;
}
