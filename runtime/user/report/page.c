// SPDX-License-Identifier: GPL-2.0-or-later
/* Puts the page together: page.html, with its style, its data and its scripts. */
#include "runtime/user/report/page.h"

#include "lib/cli/install.h"
#include "runtime/user/report/blame.h"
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

static bool write_tables(const struct page *page, GError **error)
{
	LIST_FOR_EACH(shown, page->shown)
		if (!page_add_weights(page, &shown, error))
			return false;
	page_add_spans(page);
	page_add_threads(page);
	page_add_paths(page);
	page_tables_finish(page->tables);
	return true;
}

static const char *json_flag(bool value)
{
	return value ? "true" : "false";
}

static void write_profile(FILE *out, const struct page *page, const struct page_profile *shown)
{
	const struct weight_source *source = shown->source;

	fputs("\n{\"name\":", out);
	write_json_text(out, shown->name);
	fputs(",\"unit\":", out);
	write_json_text(out, !source		       ? shown->profile->unit :
			     source->is_in_nanoseconds ? "nanoseconds" :
							 source->unit);
	fprintf(out,
		",\"grouping\":%d,\"scale\":%.17g,\"hasTimes\":%s,\"isScripts\":%s,\"chargesCallers\":%s,\"role\":\"%s\"}",
		shown->profile ? (int)shown->profile->grouping : SPILE_BY_PROCESS, shown->scale,
		json_flag(page_has_times(page, shown)), json_flag(!source),
		json_flag(shown->charges_callers),
		source == &cpu_weights		 ? "samples" :
		source == &off_cpu_weights	 ? "waits" :
		source == &critical_path_weights ? "steps" :
						   "");
}

static void write_timeline(FILE *out, const struct timeline *timeline)
{
	fprintf(out,
		"\"timeline\":{\"since\":%" PRId64 ",\"until\":%" PRId64 ",\"sampleRate\":%" PRId64
		",\"hasEveryThread\":%s,\"pathNote\":",
		timeline->selection.since, timeline->selection.until, timeline->sample_rate,
		json_flag(!selection_names_threads(&timeline->selection)));
	write_json_text(out, timeline->path_note ?: "");
	fputs("},\n", out);
}

/* page/types.d.ts has the type of this object. */
static void write_catalogue(FILE *out, const struct page *page)
{
	const struct profiles *profiles = page->profiles;

	fprintf(out, "{\"partial\":\"%s\",\n\"facts\":",
		profiles->is_partial ? profiles_partial_text(profiles) : "");
	write_json_texts(out, profiles->facts);
	fputs(",\n\"profiles\":[", out);
	for (uint32_t i = 0; i < page->shown.count; i++) {
		fputs(i ? "," : "", out);
		write_profile(out, page, &page->shown.items[i]);
	}
	fputs("],\n", out);
	if (page->timeline)
		write_timeline(out, page->timeline);
	if (page->comparison)
		fprintf(out, "\"comparison\":{\"sortsByTotal\":%s},\n",
			json_flag(page->comparison->sorts_by_total));
	page_tables_write_catalogue(page->tables);
	fputs("}\n", out);
}

/* Copies a file of the page, in which a line that is "@insert NAME" stands for that file, or for a
 * part of the data. A file's licence tag is left out, since it would seem to cover the user's data
 * too. */
static bool insert(FILE *out, const char *name, const struct page *page, GError **error)
{
	g_autofree char *relative = g_strconcat(FOLDER, name, NULL);
	g_autofree char *path = install_data_path(relative);
	g_autofree char *text = NULL;

	if (!strcmp(name, "tables"))
		return write_tables(page, error);
	if (!strcmp(name, "catalogue")) {
		write_catalogue(out, page);
		return true;
	}
	if (!g_file_get_contents(path, &text, NULL, error))
		return false;
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		if (line == text && strstr(line, LICENCE_MARK))
			continue;
		if (!g_str_has_prefix(line, INSERT_MARK))
			fprintf(out, "%s\n", line);
		else if (!insert(out, line + strlen(INSERT_MARK), page, error))
			return false;
	}
	return true;
}

static const struct timeline *started_timeline(const struct profiles *profiles)
{
	return profiles->timed && profiles->timed->timeline->has_started ?
		       profiles->timed->timeline :
		       NULL;
}

bool page_write(FILE *out, struct page *page, GError **error)
{
	g_autoptr(page_tables_owner) tables = page_tables_create(out);

	page->timeline = started_timeline(page->profiles);
	page->tables = tables;
	return insert(out, "page.html", page, error);
}

/* A script's own profile of the same name has no times, so the page has both. */
static void show_source(struct page *page, struct arena *arena, const struct weight_source *source)
{
	const char *name = source->name;

	LIST_FOR_EACH(profile, page->profiles->all) {
		if (profile->source == source)
			return;
		if (!strcmp(profile->name, name))
			name = arena_printf(arena, "%s, with times", name);
	}
	LIST_APPEND(arena, page->shown,
		    ((struct page_profile){ name, NULL, source,
					    profile_name_charges_callers(source->name), 1 }));
}

/* A timeline leads to samples, waits and the critical path, whatever the report is about. */
static void show_timelines_profiles(struct page *page, struct arena *arena,
				    const struct timeline *timeline)
{
	if (timeline->recorded & SPILE_RECORDS_SAMPLES)
		show_source(page, arena, &cpu_weights);
	if (timeline->recorded & SPILE_RECORDS_SWITCHES)
		show_source(page, arena, &off_cpu_weights);
	if (timeline->has_path)
		show_source(page, arena, &critical_path_weights);
}

bool write_page(FILE *out, const struct profiles *profiles,
		const struct profile *none G_GNUC_UNUSED, GError **error)
{
	struct arena *arena = arena_create();
	const struct timeline *timeline = started_timeline(profiles);
	struct page page = { .profiles = profiles };

	LIST_FOR_EACH(profile, profiles->all)
		LIST_APPEND(
			arena, page.shown,
			((struct page_profile){ profile->name, profile, profile->source,
						profile->idle_total ||
							profile_name_charges_callers(profile->name),
						1 }));
	if (timeline)
		show_timelines_profiles(&page, arena, timeline);

	const bool ok = page_write(out, &page, error);

	arena_destroy(arena);
	return ok;
}
