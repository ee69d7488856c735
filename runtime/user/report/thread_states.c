// SPDX-License-Identifier: GPL-2.0-or-later
/* A timeline as trace events: each thread's states as slices, and each wake-up as a flow. */
#include "runtime/user/report/trace_events.h"
#include "runtime/user/timeline/weights.h"

#include <inttypes.h>

enum {
	/* Slices on one track must nest, so beside spans the states get tracks of their own. */
	OFFSET_OF_STATE_TRACKS = 1 << 22,
	PATH_PROCESS = (1 << 23) - 1,
};

struct state_writer {
	struct trace_writer *trace;
	const struct timeline_profiler *profiler;
	const struct timeline *timeline;
	int32_t track_offset;
	uint64_t flow_count;
};

static void open_owners_event(const struct state_writer *writer, char phase, const char *name,
			      uint32_t number, int64_t time)
{
	const struct timeline_owner *owner = timeline_owner(writer->timeline, number);

	trace_open_event(writer->trace, phase, name, owner->pid, owner->tid + writer->track_offset);
	trace_write_time(writer->trace, "ts", writer->timeline->origin + time);
}

/* Returns false, having written nothing, if no part of the slice is in the chosen range. */
static bool open_slice(const struct state_writer *writer, const char *name, uint32_t owner,
		       int64_t start, int64_t end)
{
	start = timeline_clamp(writer->timeline, start);
	end = timeline_clamp(writer->timeline, end);
	if (start == end || !timeline_owner(writer->timeline, owner)->is_chosen)
		return false;
	open_owners_event(writer, 'X', name, owner, start);
	trace_write_time(writer->trace, "dur", end - start);
	fputs(",\"cat\":\"state\"", writer->trace->out);
	return true;
}

static void write_stack(const struct state_writer *writer, uint32_t owner, int32_t stack)
{
	if (!stack)
		return;
	fputc(',', writer->trace->out);
	trace_write_stack(writer->trace, timeline_path(writer->profiler, owner, stack));
}

/* A flow joins the slices that enclose its ends: the waker's run, and the woken thread's next. */
static void write_flow(struct state_writer *writer, const struct wait_row *wait)
{
	const struct timeline *timeline = writer->timeline;
	FILE *out = writer->trace->out;

	if (wait->waker == NO_OWNER || wait->flags & WAIT_HAS_NO_END ||
	    wait->woken < timeline->selection.since || wait->end >= timeline->selection.until ||
	    !timeline_owner(timeline, wait->waker)->is_chosen ||
	    !timeline_owner(timeline, wait->owner)->is_chosen)
		return;
	writer->flow_count++;
	open_owners_event(writer, 's', "wake-up", wait->waker, wait->woken);
	fprintf(out, ",\"cat\":\"wake-up\",\"id\":%" PRIu64 "}", writer->flow_count);
	open_owners_event(writer, 'f', "wake-up", wait->owner, wait->end);
	fprintf(out, ",\"cat\":\"wake-up\",\"bp\":\"e\",\"id\":%" PRIu64 "}", writer->flow_count);
}

static void write_wait(struct state_writer *writer, const struct wait_row *wait)
{
	FILE *out = writer->trace->out;

	if (open_slice(writer, "Blocked", wait->owner, wait->start, wait->woken)) {
		fprintf(out, ",\"args\":{\"ended by\":\"%s\"", wait_cause_name(wait));
		if (wait->waker != NO_OWNER)
			fprintf(out, ",\"waker\":%d",
				timeline_owner(writer->timeline, wait->waker)->tid);
		write_stack(writer, wait->owner, wait->stack);
		fputs("}}", out);
	}
	if (open_slice(writer, "Waiting for a CPU", wait->owner, wait->woken, wait->end))
		fputc('}', out);
	write_flow(writer, wait);
}

/* A thread goes by the last names that it had. */
static void write_thread(struct state_writer *writer, const struct thread *thread)
{
	const struct timeline *timeline = writer->timeline;
	const struct timeline_owner *owner = timeline_owner(timeline, thread->owner);
	const uint64_t events_before = writer->trace->event_count;
	FILE *out = writer->trace->out;

	THREAD_FOR_EACH_ROW(struct run_row, run, thread, TABLE_RUNS)
		if (open_slice(writer, "Running", run->owner, run->start, run->end))
			fprintf(out, ",\"args\":{\"cpu\":%u}}", run->cpu);
	THREAD_FOR_EACH_ROW(struct wait_row, wait, thread, TABLE_WAITS)
		write_wait(writer, wait);
	THREAD_FOR_EACH_ROW(struct named_row, mark, thread, TABLE_MARKS) {
		open_owners_event(writer, 'i', timeline_text(timeline, mark->name), mark->owner,
				  mark->end);
		fputs(",\"cat\":\"mark\",\"s\":\"g\"}", out);
	}
	if (writer->trace->event_count == events_before)
		return;
	trace_name_process(writer->trace, owner->pid, timeline_text(timeline, owner->process));
	trace_name_thread(writer->trace, owner->pid, owner->tid + writer->track_offset,
			  timeline_text(timeline, owner->name));
}

/* The critical path has one track, as if it were a process. */
static void write_step(const struct state_writer *writer, const struct step_row *step)
{
	const struct timeline *timeline = writer->timeline;
	const struct timeline_owner *owner = timeline_owner(timeline, step->owner);
	g_autofree char *name = g_strdup_printf("%s: %s", timeline_text(timeline, owner->name),
						timeline_text(timeline, step->state));

	trace_name_process(writer->trace, PATH_PROCESS, "critical path");
	trace_open_event(writer->trace, 'X', name, PATH_PROCESS, PATH_PROCESS);
	trace_write_time(writer->trace, "ts", timeline->origin + step->start);
	trace_write_time(writer->trace, "dur", step->end - step->start);
	fprintf(writer->trace->out, ",\"cat\":\"path\",\"args\":{\"tid\":%d", owner->tid);
	write_stack(writer, step->owner, step->stack);
	fputs("}}", writer->trace->out);
}

void write_thread_states(struct trace_writer *trace, const struct timeline_profiler *profiler)
{
	struct state_writer writer = { trace, profiler, profiler->timeline,
				       .track_offset = profiler->profiles->spans.count ?
							       OFFSET_OF_STATE_TRACKS :
							       0 };

	LIST_FOR_EACH(thread, writer.timeline->threads) {
		write_thread(&writer, thread);
		THREAD_FOR_EACH_ROW(struct step_row, step, thread, TABLE_PATH)
			write_step(&writer, step);
	}
}
