/* Chrome's trace events. Spans stand at their times, and a profile is laid out as its flame graph.
 */
#include "runtime/user/report/formats.h"

#include <inttypes.h>
#include <json.h>
#include <string.h>

enum {
	/* Above any real process's id. */
	FIRST_PROFILE_ID = 1 << 23
};

void append_json_text(GString *out, const char *text)
{
	json_object *string = json_object_new_string(text);

	for (const char *at =
		     json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE);
	     *at; at++) {
		if (*at == '<')
			g_string_append(out, "\\u003c");
		else
			g_string_append_c(out, *at);
	}
	json_object_put(string);
}

/* The caller adds any more members, and the closing brace. */
static void open_event(GString *out, char phase, const char *name, int32_t process, int32_t thread)
{
	g_string_append_printf(out, "%s\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,\"name\":",
			       out->str[out->len - 1] == '[' ? "" : ",", phase, process, thread);
	append_json_text(out, name);
}

static void name_process(GString *out, int32_t process, const char *name)
{
	open_event(out, 'M', "process_name", process, process);
	g_string_append(out, ",\"args\":{\"name\":");
	append_json_text(out, name);
	g_string_append(out, "}}");
}

static void write_span(GString *out, const struct span *span)
{
	const place_list places = span->path->places;
	const int64_t length = span->end - span->start;

	open_event(out, 'X', span->label, span->process, span->thread);
	g_string_append_printf(
		out, ",\"ts\":%" PRId64 ".%03d,\"dur\":%" PRId64 ".%03d,\"args\":{\"stack\":[",
		span->start / 1000, (int)(span->start % 1000), length / 1000, (int)(length % 1000));
	for (uint32_t i = 1; i < places.count; i++) {
		g_string_append(out, i > 1 ? "," : "");
		append_json_text(out, places.items[i]->function);
	}
	g_string_append(out, "]}}");
}

static void write_children(GString *out, const struct call_node *node, int32_t id, int64_t start)
{
	LIST_FOR_EACH(child, node->children) {
		open_event(out, 'X', child->place->function, id, id);
		g_string_append_printf(out, ",\"ts\":%" PRId64 ",\"dur\":%" PRId64 "}", start,
				       child->total);
		write_children(out, child, id, start);
		start += child->total;
	}
}

bool write_trace_events(GString *out, const struct profiles *profiles,
			const struct profile *none G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
	g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
	struct arena *arena = arena_create();
	int32_t id = FIRST_PROFILE_ID;

	g_string_append(out, "{\"traceEvents\":[");
	LIST_FOR_EACH(span, profiles->spans) {
		if (g_hash_table_add(named, GINT_TO_POINTER(span.process)))
			name_process(out, span.process, span.path->places.items[0]->function);
		write_span(out, &span);
	}
	LIST_FOR_EACH(profile, profiles->all) {
		if (!strcmp(profile->name, SPANS_PROFILE))
			continue;
		name_process(out, id,
			     arena_printf(arena, "%s, in %s (not a timeline)", profile->name,
					  profile->unit));
		write_children(out, profile_tree(arena, profile), id++,
			       profiles->spans.count ? profiles->spans.items[0].start / 1000 : 0);
	}
	g_string_append(out, "\n]}\n");
	arena_destroy(arena);
	return true;
}
