// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/query/answer.h"

#include "lib/base/text.h"
#include "runtime/user/report/formats.h"
#include "runtime/user/report/top.h"

#include <math.h>

enum {
	/* A table's columns are as wide as these first rows need, and the rest are not held back.
	 */
	ROWS_MEASURED = 1000,
	WIDEST_COLUMN = 48,
};

void answer_begin(const struct answer *answer, double seconds, const char *end)
{
	const string_list gaps = recording_list_gaps(answer->recording);

	if (answer->is_json) {
		printf("{\"seconds\":%.3f", seconds);
		if (end) {
			fputs(",\"end\":", stdout);
			write_json_text(stdout, end);
		}
		if (gaps.count) {
			fputs(",\"partial\":true,\"incomplete\":", stdout);
			write_json_texts(stdout, gaps);
		}
		return;
	}
	if (!answer->is_users_sql && answer->recording->timeline->has_started)
		printf("Over %.3f seconds%s%s\n", seconds, end ? ", up to " : "", end ?: "");
	LIST_FOR_EACH(gap, gaps)
		fprintf(answer->is_users_sql ? stderr : stdout, "Incomplete: %s\n", gap);
}

void answer_end(const struct answer *answer)
{
	fputs(answer->is_json ? "}\n" : "", stdout);
}

struct table {
	const struct answer *answer;
	sqlite3_stmt *statement;
	int column_count; /* without that of the frames, which is the last */
	bool has_frames;
};

static bool is_number(const struct table *table, int column)
{
	const int type = sqlite3_column_type(table->statement, column);

	return type == SQLITE_INTEGER ||
	       (type == SQLITE_FLOAT && isfinite(sqlite3_column_double(table->statement, column)));
}

/* Gives NULL for SQL's. The caller frees the text. */
static char *format_cell(const struct table *table, int column)
{
	sqlite3_stmt *statement = table->statement;
	const char *name = sqlite3_column_name(statement, column);
	const int type = sqlite3_column_type(statement, column);

	if (type == SQLITE_NULL)
		return NULL;
	if (type != SQLITE_FLOAT || table->answer->is_users_sql)
		return text_printable((const char *)sqlite3_column_text(statement, column) ?: "");
	return g_strdup_printf("%.*f",
			       g_str_has_suffix(name, "_percent") ? 1 :
			       g_str_has_suffix(name, "_seconds") ? 6 :
								    3,
			       sqlite3_column_double(statement, column));
}

static const struct call_path *path_of_row(const struct table *table)
{
	return timeline_path(&table->answer->recording->profiler, NO_OWNER,
			     sqlite3_column_int(table->statement, table->column_count));
}

static void print_json_row(const struct table *table)
{
	for (int i = 0; i < table->column_count; i++) {
		const bool is_bare = is_number(table, i);
		g_autofree char *name = text_printable(sqlite3_column_name(table->statement, i));
		g_autofree char *cell = format_cell(table, i);

		putchar(i ? ',' : '{');
		write_json_text(stdout, name);
		putchar(':');
		if (!cell || is_bare)
			fputs(cell ?: "null", stdout);
		else
			write_json_text(stdout, cell);
	}
	if (table->has_frames) {
		putchar(',');
		write_json_frames(stdout, path_of_row(table));
	}
	putchar('}');
}

static int print_json(const struct table *table, const char *title, uint64_t *row_count)
{
	int status;

	printf(",\"%s\":[", title);
	while ((status = sqlite3_step(table->statement)) == SQLITE_ROW) {
		fputs((*row_count)++ ? "," : "", stdout);
		print_json_row(table);
	}
	putchar(']');
	return status;
}

struct column {
	glong width;
	bool has_numbers; /* so it is aligned to the right */
};

/* A row is a text for each column, and then the lines that go under it. */
static GStrv format_row(const struct table *table)
{
	GStrv row = g_new0(char *, table->column_count + 2);
	GString *below = g_string_new(NULL);

	for (int i = 0; i < table->column_count; i++)
		row[i] = format_cell(table, i) ?: g_strdup("-");
	if (table->has_frames)
		write_path_frames(below, path_of_row(table));
	row[table->column_count] = g_string_free(below, FALSE);
	return row;
}

static GStrv format_heading(const struct table *table)
{
	GStrv row = g_new0(char *, table->column_count + 2);

	for (int i = 0; i < table->column_count; i++)
		row[i] = text_printable(sqlite3_column_name(table->statement, i));
	row[table->column_count] = g_strdup("");
	return row;
}

static void print_text_row(const struct table *table, const struct column *columns, GStrv row)
{
	for (int i = 0; i < table->column_count; i++) {
		const int padding = (int)MAX(columns[i].width - g_utf8_strlen(row[i], -1), 0);
		const bool is_last = i == table->column_count - 1;

		printf("  %*s%s%*s", columns[i].has_numbers ? padding : 0, "", row[i],
		       columns[i].has_numbers || is_last ? 0 : padding, "");
	}
	puts(row[table->column_count]);
}

static int print_text(const struct table *table, const char *title, uint64_t *row_count)
{
	g_autoptr(GPtrArray) first_rows =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
	g_autofree struct column *columns = g_new0(struct column, table->column_count);
	int status;

	g_ptr_array_add(first_rows, format_heading(table));
	for (;
	     (status = sqlite3_step(table->statement)) == SQLITE_ROW && *row_count < ROWS_MEASURED;
	     ++*row_count) {
		for (int i = 0; i < table->column_count; i++)
			columns[i].has_numbers |= is_number(table, i);
		g_ptr_array_add(first_rows, format_row(table));
	}
	for (guint row = 0; row < first_rows->len; row++)
		for (int i = 0; i < table->column_count; i++)
			columns[i].width =
				CLAMP(g_utf8_strlen(((GStrv)first_rows->pdata[row])[i], -1),
				      columns[i].width, WIDEST_COLUMN);
	if (!table->answer->is_users_sql)
		printf("\n%s\n", title);
	for (guint row = 0; row < first_rows->len; row++)
		print_text_row(table, columns, first_rows->pdata[row]);
	for (; status == SQLITE_ROW; status = sqlite3_step(table->statement), ++*row_count) {
		g_auto(GStrv) row = format_row(table);

		print_text_row(table, columns, row);
	}
	if (!*row_count && status == SQLITE_DONE)
		puts("  (none)");
	return status;
}

int answer_table(struct answer *answer, const char *title, sqlite3_stmt *statement)
{
	const int last = sqlite3_column_count(statement) - 1;
	const bool has_frames =
		!answer->is_users_sql && !strcmp(sqlite3_column_name(statement, last), "frames");
	const struct table table = { answer, statement, last + !has_frames, has_frames };
	uint64_t row_count = 0;
	const int status = (answer->is_json ? print_json : print_text)(&table, title, &row_count);

	if (!answer->table_count++)
		answer->row_count = row_count;
	return status;
}
