// SPDX-License-Identifier: GPL-2.0-or-later
/* One HTML file: page.html, with its style, its data and its scripts put in. page/data.js reads the
 * data. */
#include "lib/base/files.h"
#include "lib/cli/install.h"
#include "runtime/user/report/formats.h"

#include <inttypes.h>
#include <string.h>

#define FOLDER "runtime/user/report/page/"
#define INSERT_MARK "@insert "
#define LICENCE_MARK "SPDX-License-Identifier:"

const char *const location_kind_names[LOCATION_KINDS] = {
	[LOCATION_PROGRAM] = "program", [LOCATION_KERNEL] = "kernel",
	[LOCATION_PROCESS] = "process", [LOCATION_NOTE] = "note",
	[LOCATION_PYTHON] = "python",
};

static const char *const role_names[SPAN_ROLES] = {
	[SPAN_WHOLE] = "whole", [SPAN_OUTLINE] = "outline", [SPAN_PART] = "part"
};

/* Starts an item of a list, of which `count` have been written. */
static void separate(FILE *out, uint32_t *count)
{
	fputs((*count)++ ? "," : "", out);
}

static void write_paths(FILE *out, const struct profiles *profiles)
{
	uint32_t functions = 0, paths = 0;

	fputs("\"functions\":[", out);
	LIST_FOR_EACH(location, profiles->functions) {
		separate(out, &functions);
		fputc('[', out);
		write_json_text(out, location->function);
		fprintf(out, ",\"%s\",", location_kind_names[location->kind]);
		write_json_text(out, *location->source ? location->source : location->image);
		fputc(']', out);
	}
	fputs("],\n\"paths\":[", out);
	LIST_FOR_EACH(path, profiles->paths) {
		separate(out, &paths);
		fputc('[', out);
		for (uint32_t i = 0; i < path->locations.count; i++)
			fprintf(out, i ? ",%u" : "%u", path->locations.items[i]->function_number);
		fputc(']', out);
	}
	fputs("],\n", out);
}

static void write_owners(FILE *out, const struct profiles *profiles)
{
	uint32_t owners = 0;

	fputs("\"owners\":[", out);
	LIST_FOR_EACH(owner, profiles->owners) {
		separate(out, &owners);
		fprintf(out, "[%d,%d,", owner->process, owner->thread);
		write_json_text(out, owner->name);
		fputc(']', out);
	}
	fputs("],\n", out);
}

/* Times count from the first span, since JavaScript's numbers hold only 53 bits. */
static void write_spans(FILE *out, const struct profiles *profiles)
{
	int64_t origin = INT64_MAX;
	uint32_t spans = 0;

	LIST_FOR_EACH(span, profiles->spans)
		origin = MIN(origin, span.start);
	fputs("\"spans\":[", out);
	LIST_FOR_EACH(span, profiles->spans) {
		separate(out, &spans);
		fputc('[', out);
		write_json_text(out, span.label);
		fprintf(out, ",%u,%" PRId64 ",%" PRId64 ",%u,\"%s\"]", span.path->number,
			(span.start - origin) / 1000,
			(span.start - origin) / 1000 + (span.end - span.start) / 1000,
			span.owner->number, role_names[span.role]);
	}
	fputs("]", out);
}

static void write_data(FILE *out, const struct profiles *profiles)
{
	uint32_t written = 0;

	fprintf(out, "{\"note\":\"%s\",", profiles_title_note(profiles));
	write_paths(out, profiles);
	write_owners(out, profiles);
	fputs("\"profiles\":[", out);
	LIST_FOR_EACH(profile, profiles->all) {
		uint32_t samples = 0;

		separate(out, &written);
		fputs("{\"name\":", out);
		write_json_text(out, profile->name);
		fputs(",\"unit\":", out);
		write_json_text(out, profile->unit);
		fprintf(out, ",\"grouping\":%d,\"samples\":[", profile->grouping);
		LIST_FOR_EACH(sample, profile->samples) {
			for (const struct share *share = sample->shares; share;
			     share = share->next) {
				separate(out, &samples);
				fprintf(out, "[%u,%" PRId64 ",%u,%d]", sample->path->number,
					share->weight, share->owner->number, share->is_idle);
			}
		}
		fputs("]}", out);
	}
	fputs("],\n", out);
	write_spans(out, profiles);
	fputs("}\n", out);
}

/* Copies a file of the page, in which a line that is "@insert NAME" stands for that file, or for
 * the data. A file's licence tag is left out, since it would seem to cover the user's data too. */
static bool insert(FILE *out, const char *name, const struct profiles *profiles, GError **error)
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
		if (line == text && strstr(line, LICENCE_MARK))
			continue;
		if (!g_str_has_prefix(line, INSERT_MARK))
			fprintf(out, "%s\n", line);
		else if (!insert(out, line + strlen(INSERT_MARK), profiles, error))
			return false;
	}
	return true;
}

bool write_page(FILE *out, const struct profiles *profiles,
		const struct profile *none G_GNUC_UNUSED, GError **error)
{
	return insert(out, "page.html", profiles, error);
}
