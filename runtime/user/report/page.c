/* One HTML file: page.html, with its style, its data and its scripts put in. page/data.js reads the
 * data. */
#include "lib/base/files.h"
#include "lib/base/install.h"
#include "runtime/user/report/formats.h"

#include <inttypes.h>
#include <string.h>

#define FOLDER "runtime/user/report/page/"
#define INSERT_MARK "@insert "

static void separate(GString *out)
{
	g_string_append(out, out->str[out->len - 1] == '[' ? "" : ",");
}

static void write_paths(GString *out, const struct profiles *profiles)
{
	g_string_append(out, "\"functions\":[");
	LIST_FOR_EACH(place, profiles->functions) {
		separate(out);
		g_string_append_c(out, '[');
		append_json_text(out, place->function);
		g_string_append_printf(out, ",%d,", place->sort);
		append_json_text(out, *place->source ? place->source : place->image);
		g_string_append_c(out, ']');
	}
	g_string_append(out, "],\n\"paths\":[");
	LIST_FOR_EACH(path, profiles->paths) {
		separate(out);
		g_string_append_c(out, '[');
		for (uint32_t i = 0; i < path->places.count; i++)
			g_string_append_printf(out, i ? ",%u" : "%u",
					       path->places.items[i]->function_number);
		g_string_append_c(out, ']');
	}
	g_string_append(out, "],\n");
}

/* Times count from the first span, since JavaScript's numbers hold only 53 bits. */
static void write_spans(GString *out, const struct profiles *profiles)
{
	int64_t origin = INT64_MAX;

	LIST_FOR_EACH(span, profiles->spans)
		origin = MIN(origin, span.start);
	g_string_append(out, "\"spans\":[");
	LIST_FOR_EACH(span, profiles->spans) {
		separate(out);
		g_string_append_c(out, '[');
		append_json_text(out, span.label);
		g_string_append_printf(
			out, ",%u,%" PRId64 ",%" PRId64 ",%d]", span.path->number,
			(span.start - origin) / 1000,
			(span.start - origin) / 1000 + (span.end - span.start) / 1000, span.thread);
	}
	g_string_append(out, "]");
}

static void write_data(GString *out, const struct profiles *profiles)
{
	g_string_append_c(out, '{');
	write_paths(out, profiles);
	g_string_append(out, "\"profiles\":[");
	LIST_FOR_EACH(profile, profiles->all) {
		separate(out);
		g_string_append(out, "{\"name\":");
		append_json_text(out, profile->name);
		g_string_append(out, ",\"unit\":");
		append_json_text(out, profile->unit);
		g_string_append(out, ",\"samples\":[");
		LIST_FOR_EACH(sample, profile->samples) {
			separate(out);
			g_string_append_printf(out, "[%u,%" PRId64 "]", sample->path->number,
					       sample->weight);
		}
		g_string_append(out, "]}");
	}
	g_string_append(out, "],\n");
	write_spans(out, profiles);
	g_string_append(out, "}\n");
}

/* A line that is "@insert NAME" stands for that file, or for the data. */
static bool insert(GString *out, const char *name, const struct profiles *profiles, GError **error)
{
	g_autofree char *relative = g_strconcat(FOLDER, name, NULL);
	g_autofree char *path = install_data_path(relative);
	g_autofree char *text = NULL;

	if (!strcmp(name, "data")) {
		write_data(out, profiles);
		return true;
	}
	if (!g_file_get_contents(path, &text, NULL, error))
		return false;
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		if (!g_str_has_prefix(line, INSERT_MARK))
			g_string_append_printf(out, "%s\n", line);
		else if (!insert(out, line + strlen(INSERT_MARK), profiles, error))
			return false;
	}
	return true;
}

bool write_page(GString *out, const struct profiles *profiles,
		const struct profile *none G_GNUC_UNUSED, GError **error)
{
	return insert(out, "page.html", profiles, error);
}
