// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/output/run_description.h"

#include <inttypes.h>

/* A hit that was skipped or missed leaves no trace of its time, and nor does a CPU's last loss. */
static uint64_t count_unplaced_losses(const struct run_description *run)
{
	const struct stream_end *end = &run->summary->end;
	uint64_t count = end->totals.lost_records;

	if (run->timeline)
		LIST_FOR_EACH(loss, run->timeline->losses)
			count -= MIN(loss.records, count);
	count += end->totals.cut_records + end->totals.suppressed_errors + end->cpu_losses.hits;
	for (enum spile_skip_cause cause = 0; cause < SPILE_SKIP_CAUSES; cause++)
		count += end->totals.skipped[cause];
	LIST_FOR_EACH(losses, run->summary->losses)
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

string_list run_list_gaps(const struct run_description *run, struct arena *arena)
{
	const struct timeline *timeline = run->timeline;
	const struct summary *summary = run->summary;
	const struct timeline_loss placed =
		timeline ? sum_losses_in_range(timeline) : (struct timeline_loss){ 0 };
	const uint64_t unplaced = count_unplaced_losses(run);
	const bool has_the_end = !timeline || timeline->selection.until == timeline->length;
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
	if (run->is_snapshot)
		ADD_GAP("the capture is a snapshot, so any skipped hits were not yet counted");
	if (summary->end.unkept_stacks)
		ADD_GAP("there was no room to keep a stack %" PRIu64 " times",
			summary->end.unkept_stacks);
	LIST_FOR_EACH(losses, summary->losses)
		if (losses.failure) {
			ADD_GAP("some probes were not armed; 'spile-run --from' names them");
			break;
		}
	if (has_the_end && summary->is_cut)
		ADD_GAP("the capture was cut short, before its run ended");
	if (has_the_end && summary->end.has_failed)
		ADD_GAP("an error ended the run early");
	if (timeline && timeline->is_too_large)
		ADD_GAP("there was memory for only the first %.3f s",
			(double)timeline->length / 1e9);
#undef ADD_GAP
	return gaps;
}

static void describe_selection(const struct timeline *timeline, struct profiles *profiles)
{
	const struct selection *selection = &timeline->selection;

	if (selection->since || selection->until < timeline->length)
		profiles_add_fact(profiles, FACT_NARROWED "%.3f s to %.3f s of %.3f s",
				  (double)selection->since / 1e9, (double)selection->until / 1e9,
				  (double)timeline->length / 1e9);
	if (selection->process)
		profiles_add_fact(profiles, FACT_NARROWED "process %s", selection->process);
	if (selection->pid)
		profiles_add_fact(profiles, FACT_NARROWED "pid %d", selection->pid);
	if (selection->tid)
		profiles_add_fact(profiles, FACT_NARROWED "tid %d", selection->tid);
}

static void describe_timeline(const struct timeline *timeline, struct profiles *profiles)
{
	g_autoptr(GDateTime) start = g_date_time_new_from_unix_utc(
		CLAMP(timeline->real_start, 0, INT64_MAX) / 1000000000);
	g_autofree char *date = g_date_time_format_iso8601(start);

	profiles_add_fact(profiles, STREAM_KEY_DATE "%s", date);
	profiles_add_fact(profiles, STREAM_KEY_SECONDS "%.3f",
			  (double)(timeline->selection.until - timeline->selection.since) / 1e9);
	describe_selection(timeline, profiles);
}

/* Timed events tell when a recording began and ended better than spile-run can. */
void run_describe(const struct run_description *run, string_list gaps, struct profiles *profiles)
{
	const bool is_timed = run->timeline && run->timeline->has_started;

	LIST_FOR_EACH(gap, gaps)
		profiles_add_fact(profiles, FACT_GAP "%s", gap);
	if (run->summary->dropped.records)
		profiles_add_fact(profiles, FACT_NARROWED "what the flight recorder kept");
	if (run->metadata->title)
		profiles_add_fact(profiles, FACT_SCRIPT "%s", run->metadata->title);
	if (is_timed)
		describe_timeline(run->timeline, profiles);
	LIST_FOR_EACH(entry, run->summary->facts)
		if (!is_timed || !fact_is_about_time(entry))
			profiles_add_fact(profiles, "%s", entry);
}
