// SPDX-License-Identifier: GPL-2.0-or-later
/* Chrome's trace events. Spans and threads' states stand at their times, and a profile is laid out
 * as its flame graph. */
#include "runtime/user/report/trace_events.h"

#include "runtime/user/report/call_tree.h"
#include "runtime/user/report/formats.h"
#include "runtime/user/timeline/weights.h"

#include <inttypes.h>
#include <json.h>
#include <string.h>

enum {
	/* Each profile is shown as a process, with an id above any real process's. */
	FIRST_PROFILE_ID = 1 << 23
};

void write_json_text(FILE *out, const char *text)
{
	json_object *string = json_object_new_string(text);
	const char *rest = json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE);

	for (const char *end; (end = strchr(rest, '<')); rest = end + 1)
		fprintf(out, "%.*s\\u003c", (int)(end - rest), rest);
	fputs(rest, out);
	json_object_put(string);
}

void write_json_texts(FILE *out, string_list texts)
{
	fputc('[', out);
	for (uint32_t i = 0; i < texts.count; i++) {
		fputs(i ? "," : "", out);
		write_json_text(out, texts.items[i]);
	}
	fputc(']', out);
}

void trace_open_event(struct trace_writer *trace, char phase, const char *name, int32_t process,
		      int32_t thread)
{
	fprintf(trace->out, "%s\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,\"name\":",
		trace->event_count++ ? "," : "", phase, process, thread);
	write_json_text(trace->out, name);
}

void trace_write_time(const struct trace_writer *trace, const char *key, int64_t nanoseconds)
{
	fprintf(trace->out, ",\"%s\":%" PRId64 ".%03d", key, nanoseconds / 1000,
		(int)(nanoseconds % 1000));
}

void trace_write_stack(const struct trace_writer *trace, const struct call_path *path)
{
	fputs("\"stack\":[", trace->out);
	for (uint32_t i = 1; i < path->locations.count; i++) {
		fputs(i > 1 ? "," : "", trace->out);
		write_json_text(trace->out, path->locations.items[i]->function);
	}
	fputc(']', trace->out);
}

static void write_name(struct trace_writer *trace, const char *what, int32_t process,
		       int32_t thread, const char *name)
{
	trace_open_event(trace, 'M', what, process, thread);
	fputs(",\"args\":{\"name\":", trace->out);
	write_json_text(trace->out, name);
	fputs("}}", trace->out);
}

void trace_name_process(struct trace_writer *trace, int32_t process, const char *name)
{
	if (g_hash_table_add(trace->named_processes, GINT_TO_POINTER(process)))
		write_name(trace, "process_name", process, process, name);
}

void trace_name_thread(struct trace_writer *trace, int32_t process, int32_t thread,
		       const char *name)
{
	write_name(trace, "thread_name", process, thread, name);
}

static void write_span(struct trace_writer *trace, const struct span *span)
{
	trace_open_event(trace, 'X', span->label, span->owner->process, span->owner->thread);
	trace_write_time(trace, "ts", span->start);
	trace_write_time(trace, "dur", span->end - span->start);
	fputs(",\"args\":{", trace->out);
	trace_write_stack(trace, span->path);
	fputs("}}", trace->out);
}

static void write_spans(struct trace_writer *trace, const struct profiles *profiles)
{
	g_autoptr(GHashTable) named_threads = g_hash_table_new(NULL, NULL);

	LIST_FOR_EACH(span, profiles->spans) {
		const struct owner *owner = span.owner;

		trace_name_process(trace, owner->process, span.path->locations.items[0]->function);
		if (*owner->name && g_hash_table_add(named_threads, (void *)owner))
			trace_name_thread(trace, owner->process, owner->thread, owner->name);
		if (span.role != SPAN_PART)
			write_span(trace, &span);
	}
}

static void write_children(struct trace_writer *trace, const struct call_node *node, int32_t id,
			   int64_t start)
{
	CALL_NODE_FOR_EACH_CHILD(child, node) {
		trace_open_event(trace, 'X', child.location->function, id, id);
		fprintf(trace->out, ",\"ts\":%" PRId64 ",\"dur\":%" PRId64 "}", start, child.total);
		write_children(trace, &child, id, start);
		start += child.total;
	}
}

/* Threads' states take the place of the profiles made from them, whose sums over all threads would
 * stretch its axis. */
bool write_trace_events(FILE *out, const struct profiles *profiles,
			const struct profile *none G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
	g_autoptr(GHashTable) named_processes = g_hash_table_new(NULL, NULL);
	struct trace_writer trace = { out, 0, named_processes };
	const bool has_states =
		profiles->timed && profiles->timed->timeline->recorded & SPILE_RECORDS_SWITCHES;
	int32_t id = FIRST_PROFILE_ID;

	fputs("{\"traceEvents\":[", out);
	write_spans(&trace, profiles);
	if (profiles->timed)
		write_thread_states(&trace, profiles->timed);
	LIST_FOR_EACH(profile, profiles->all) {
		if ((has_states && profile->source) || !strcmp(profile->name, SPANS_PROFILE))
			continue;

		g_autofree char *name =
			g_strdup_printf("%s, in %s (not a timeline)", profile->name, profile->unit);
		g_auto(call_tree) tree = call_tree_of(profile);

		trace_name_process(&trace, id, name);
		write_children(&trace, &tree.root, id++,
			       profiles->spans.count ? profiles->spans.items[0].start / 1000 : 0);
	}
	fputs(profiles->is_partial ? "\n],\"otherData\":{\"partial\":true}}\n" : "\n]}\n", out);
	return true;
}
