// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/report/live_table.h"

#include "runtime/user/report/grouping.h"

#include <string.h>

#define HOME_AND_CLEAR "\033[H\033[J"

enum {
	LINES_AROUND_ROWS = 4
};

struct row {
	char *name;
	int64_t values[SPILE_COLUMNS];
	const struct share *last; /* counted, so that a recursive function counts once */
};

struct rows {
	const struct table_view *view;
	enum spile_grouping grouping;
	GPtrArray *all;
	GHashTable *by_name;
	struct known_row {
		const struct location *note;
		struct row *row;
	} * by_function;
};

void live_table_advance(struct profiles *profiles, struct profile *profile, const char *heading,
			int64_t microseconds)
{
	LIST_FOR_EACH(sample, profile->samples) {
		for (struct share *share = sample->shares; share; share = share->next) {
			share->recent = share->weight - share->counted;
			share->counted = share->weight;
		}
	}
	profile->view.heading = profiles_text(profiles, heading);
	profile->view.interval = MAX(microseconds, 1);
}

void live_table_finish(struct profiles *profiles, struct profile *profile, const char *heading,
		       int64_t microseconds)
{
	LIST_FOR_EACH(sample, profile->samples)
		for (struct share *share = sample->shares; share; share = share->next)
			share->counted = 0;
	live_table_advance(profiles, profile, heading, microseconds);
}

static char *name_of(const struct location *location, const struct location *note,
		     const char *group, bool by_line)
{
	GString *name = g_string_new(location->function);
	const char *colon = strrchr(name->str, ':');

	if (location->kind == LOCATION_PYTHON && location->line && colon && !by_line)
		g_string_append_c(g_string_truncate(name, (size_t)(colon - name->str)), ')');
	if (location->kind == LOCATION_KERNEL)
		g_string_append(name, " [kernel]");
	if (note && note != location)
		g_string_append_printf(name, " %s", note->function);
	if (group)
		g_string_append_printf(name, " in %s", group);
	return g_string_free(name, FALSE);
}

static struct row *row_for(struct rows *rows, const struct location *location,
			   const struct location *note, const char *group)
{
	struct known_row *known = &rows->by_function[location->function_number];

	if (known->row && known->note == note && !group)
		return known->row;

	g_autofree char *name = name_of(location, note, group, !rows->view->merges_lines);

	*known = (struct known_row){ note, g_hash_table_lookup(rows->by_name, name) };
	if (!known->row) {
		known->row = g_new0(struct row, 1);
		known->row->name = g_steal_pointer(&name);
		g_hash_table_insert(rows->by_name, known->row->name, known->row);
		g_ptr_array_add(rows->all, known->row);
	}
	return known->row;
}

/* A note at the end labels every row of its stack, so that such time never mixes with the rest. */
static void add_share(struct rows *rows, const struct share *share)
{
	const location_list locations = share->sample->path->locations;
	const struct location *last = locations.items[locations.count - 1];
	const struct location *note = last->kind == LOCATION_NOTE ? last : NULL;
	g_autofree char *group =
		rows->grouping == SPILE_BY_PROCESS ?
			NULL :
			group_label(rows->grouping, locations.items[0]->function, share->owner);
	struct row *row = NULL;

	LIST_FOR_EACH(location, locations) {
		if (location->kind == LOCATION_PROCESS || location->kind == LOCATION_NOTE)
			continue;
		row = row_for(rows, location, note, group);
		row->values[SPILE_COLUMN_TOTAL_SHARE] += row->last == share ? 0 : share->recent;
		row->values[SPILE_COLUMN_TOTAL_TIME] += row->last == share ? 0 : share->counted;
		row->last = share;
	}
	if (!row) {
		row = row_for(rows, last, note, group);
		row->values[SPILE_COLUMN_TOTAL_SHARE] += share->recent;
		row->values[SPILE_COLUMN_TOTAL_TIME] += share->counted;
	}
	row->values[SPILE_COLUMN_OWN_SHARE] += share->recent;
	row->values[SPILE_COLUMN_OWN_TIME] += share->counted;
}

static int compare_rows(const void *left, const void *right, void *view)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;

	for (uint32_t i = 0; i < SPILE_COLUMNS; i++) {
		const uint32_t column =
			(((const struct table_view *)view)->order + i) % SPILE_COLUMNS;

		if (a->values[column] != b->values[column])
			return a->values[column] < b->values[column] ? 1 : -1;
	}
	return strcmp(a->name, b->name);
}

static void write_line(GString *out, char *line, const struct terminal_size *screen)
{
	const bool is_long = screen && g_utf8_strlen(line, -1) > screen->columns;

	g_string_append_len(out, line,
			    is_long ? g_utf8_offset_to_pointer(line, screen->columns) - line : -1);
	g_string_append_c(out, '\n');
	g_free(line);
}

static void write_row(GString *out, const struct row *row, int64_t interval,
		      const struct terminal_size *screen)
{
	write_line(out,
		   g_strdup_printf(
			   "%7.2f%% %7.2f%% %9.3fs %9.3fs  %s",
			   100.0 * (double)row->values[SPILE_COLUMN_OWN_SHARE] / (double)interval,
			   100.0 * (double)row->values[SPILE_COLUMN_TOTAL_SHARE] / (double)interval,
			   (double)row->values[SPILE_COLUMN_OWN_TIME] / G_USEC_PER_SEC,
			   (double)row->values[SPILE_COLUMN_TOTAL_TIME] / G_USEC_PER_SEC,
			   row->name),
		   screen);
}

void write_live_table(GString *out, const struct profiles *profiles, const struct profile *profile,
		      int64_t most_rows, const struct terminal_size *screen)
{
	const struct table_view *view = &profile->view;
	g_autoptr(GPtrArray) all = g_ptr_array_new();
	g_autoptr(GHashTable) by_name =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autofree struct known_row *by_function =
		g_new0(struct known_row, profiles->functions.count + 1);
	struct rows rows = { view, profile->grouping, all, by_name, by_function };

	LIST_FOR_EACH(sample, profile->samples)
		for (const struct share *share = sample->shares; share; share = share->next)
			if (share->counted)
				add_share(&rows, share);
	g_ptr_array_sort_with_data(all, compare_rows, (void *)view);
	if (screen) {
		most_rows = MIN(most_rows, (int64_t)screen->rows - LINES_AROUND_ROWS);
		g_string_append(out, HOME_AND_CLEAR);
	}
	write_line(out, g_strdup(view->heading), screen);
	write_line(out, g_strdup(""), screen);
	write_line(out,
		   g_strdup_printf("%8s %8s %10s %10s  Function (filename%s)", "%Own", "%Total",
				   "OwnTime", "TotalTime", view->merges_lines ? "" : ":line"),
		   screen);
	for (uint32_t i = 0; i < MIN(most_rows, all->len); i++)
		write_row(out, all->pdata[i], view->interval, screen);
}
