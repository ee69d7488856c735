// SPDX-License-Identifier: GPL-2.0-or-later
/* Chrome's trace events. Spans stand at their times, and a profile is laid out as its
 * flame graph. */
#include "runtime/user/report/call_tree.h"
#include "runtime/user/report/formats.h"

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

/* The caller adds any more members, and the closing brace. */
static void open_event(FILE *out, char phase, const char *name, int32_t process, int32_t thread)
{
	fprintf(out, "\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,\"name\":", phase, process, thread);
	write_json_text(out, name);
}

/* The first event of the file always names a process, so every other kind of event follows
 * a comma. */
static void name_process(FILE *out, int32_t process, const char *name, bool is_first)
{
	fputs(is_first ? "" : ",", out);
	open_event(out, 'M', "process_name", process, process);
	fputs(",\"args\":{\"name\":", out);
	write_json_text(out, name);
	fputs("}}", out);
}

static void name_thread(FILE *out, const struct owner *owner)
{
	fputc(',', out);
	open_event(out, 'M', "thread_name", owner->process, owner->thread);
	fputs(",\"args\":{\"name\":", out);
	write_json_text(out, owner->name);
	fputs("}}", out);
}

static void write_span(FILE *out, const struct span *span)
{
	const location_list locations = span->path->locations;
	const int64_t length = span->end - span->start;

	fputc(',', out);
	open_event(out, 'X', span->label, span->owner->process, span->owner->thread);
	fprintf(out, ",\"ts\":%" PRId64 ".%03d,\"dur\":%" PRId64 ".%03d,\"args\":{\"stack\":[",
		span->start / 1000, (int)(span->start % 1000), length / 1000, (int)(length % 1000));
	for (uint32_t i = 1; i < locations.count; i++) {
		fputs(i > 1 ? "," : "", out);
		write_json_text(out, locations.items[i]->function);
	}
	fputs("]}}", out);
}

static void write_children(FILE *out, const struct call_node *node, int32_t id, int64_t start)
{
	CALL_NODE_FOR_EACH_CHILD(child, node) {
		fputc(',', out);
		open_event(out, 'X', child.location->function, id, id);
		fprintf(out, ",\"ts\":%" PRId64 ",\"dur\":%" PRId64 "}", start, child.total);
		write_children(out, &child, id, start);
		start += child.total;
	}
}

bool write_trace_events(FILE *out, const struct profiles *profiles,
			const struct profile *none G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
	g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) named_threads = g_hash_table_new(NULL, NULL);
	int32_t id = FIRST_PROFILE_ID;

	fputs("{\"traceEvents\":[", out);
	LIST_FOR_EACH(span, profiles->spans) {
		if (g_hash_table_add(named, GINT_TO_POINTER(span.owner->process)))
			name_process(out, span.owner->process,
				     span.path->locations.items[0]->function,
				     g_hash_table_size(named) == 1);
		if (*span.owner->name && g_hash_table_add(named_threads, (void *)span.owner))
			name_thread(out, span.owner);
		if (span.role != SPAN_PART)
			write_span(out, &span);
	}
	LIST_FOR_EACH(profile, profiles->all) {
		if (!strcmp(profile->name, SPANS_PROFILE))
			continue;

		g_autofree char *name =
			g_strdup_printf("%s, in %s (not a timeline)", profile->name, profile->unit);
		g_auto(call_tree) tree = call_tree_of(profile);

		name_process(out, id, name, id == FIRST_PROFILE_ID && !profiles->spans.count);
		write_children(out, &tree.root, id++,
			       profiles->spans.count ? profiles->spans.items[0].start / 1000 : 0);
	}
	fputs(profiles->is_partial ? "\n],\"otherData\":{\"partial\":true}}\n" : "\n]}\n", out);
	return true;
}
