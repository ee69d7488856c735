// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/query/database.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/text.h"
#include "runtime/user/query/tables.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

static const char small_tables[] =
	"CREATE TABLE facts(key TEXT, value TEXT);"
	"CREATE TABLE losses(start_ns INTEGER, end_ns INTEGER, events INTEGER);"
	"CREATE TABLE frames(stack INTEGER, depth INTEGER, function TEXT, kind TEXT, file TEXT,"
	" source TEXT, line INTEGER, PRIMARY KEY (stack, depth));";

static bool is_named_in(const char *sql, const char *name)
{
	g_autofree char *pattern = g_strdup_printf("\\b%s\\b", name);

	return !sql || g_regex_match_simple(pattern, sql, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* The frames are those of the stacks that the other tables have. */
uint32_t tables_named_in(const char *sql)
{
	uint32_t tables = 0;

	for (enum timeline_table table = 0; table < TIMELINE_TABLES; table++)
		tables |= is_named_in(sql, table_names[table]) ? TABLE_BIT(table) : 0;
	return tables | (is_named_in(sql, "frames") ? PROFILED_TABLES : 0);
}

static void insert_row(sqlite3_stmt *insertion)
{
	sqlite3_step(insertion);
	sqlite3_reset(insertion);
}

static G_GNUC_PRINTF(3, 4) void add_fact(sqlite3_stmt *insertion, const char *key,
					 const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *value = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	sqlite3_bind_text(insertion, 1, key, -1, SQLITE_TRANSIENT);
	sqlite3_bind_text(insertion, 2, value, -1, SQLITE_TRANSIENT);
	insert_row(insertion);
}

static void add_timeline_facts(sqlite3_stmt *insertion, const struct recording *recording)
{
	static const struct {
		const char *name;
		enum spile_timed_kind kind;
		enum spile_recorded bit;
	} counted[] = {
		{ "samples", SPILE_TIMED_SAMPLE, SPILE_RECORDS_SAMPLES },
		{ "switches", SPILE_TIMED_SWITCH, SPILE_RECORDS_SWITCHES },
		{ "wake-ups", SPILE_TIMED_WAKE, SPILE_RECORDS_WAKEUPS },
		{ "execs", SPILE_TIMED_EXEC, SPILE_RECORDS_PROCESSES },
		{ "system calls", SPILE_TIMED_SYSCALL, SPILE_RECORDS_SYSCALLS },
		{ "block I/O", SPILE_TIMED_BLOCK_IO, SPILE_RECORDS_IO },
		{ "interrupts", SPILE_TIMED_INTERRUPT, SPILE_RECORDS_INTERRUPTS },
	};
	const struct timeline *timeline = recording->timeline;
	g_autoptr(GDateTime) second = g_date_time_new_from_unix_local(
		CLAMP(timeline->real_start, 0, INT64_MAX) / 1000000000);
	g_autofree char *date = g_date_time_format_iso8601(second);

	add_fact(insertion, "start", "%s", date);
	add_fact(insertion, "seconds", "%.3f", (double)timeline->length / 1e9);
	if (timeline->recorded & SPILE_RECORDS_SAMPLES)
		add_fact(insertion, "hz", "%" PRId64, timeline->sample_rate);
	for (size_t i = 0; i < G_N_ELEMENTS(counted); i++)
		if (timeline->recorded & counted[i].bit)
			add_fact(insertion, counted[i].name, "%" PRIu64,
				 timeline->counts[counted[i].kind]);
		else
			add_fact(insertion, counted[i].name, "not recorded");
}

static void fill_facts(sqlite3 *database, const struct recording *recording)
{
	g_autoptr(sqlite3_stmt) insertion = NULL;
	g_autofree char *script = text_printable(recording->metadata.title ?: "");

	sqlite3_prepare_v2(database, "INSERT INTO facts VALUES (?, ?)", -1, &insertion, NULL);
	if (*script)
		add_fact(insertion, "script", "%s", script);
	LIST_FOR_EACH(entry, recording->summary.facts) {
		g_autofree char *key = g_strndup(entry, strcspn(entry, "="));

		if (entry[strlen(key)] &&
		    !(recording->timeline->has_started && fact_is_about_time(entry)))
			add_fact(insertion, key, "%s", entry + strlen(key) + 1);
	}
	if (recording->timeline->has_started)
		add_timeline_facts(insertion, recording);
	if (recording->summary.dropped.records)
		add_fact(insertion, "dropped", "%" PRIu64 " older records, by --keep-last",
			 recording->summary.dropped.records);
	LIST_FOR_EACH(profile, recording->profiles->all)
		add_fact(insertion, "profile", "%s: %" PRId64 " %s", profile->name, profile->total,
			 profile->unit);
	LIST_FOR_EACH(gap, recording_list_gaps(recording))
		add_fact(insertion, "incomplete", "%s", gap);
}

static void fill_losses(sqlite3 *database, const struct timeline *timeline)
{
	g_autoptr(sqlite3_stmt) insertion = NULL;

	sqlite3_prepare_v2(database, "INSERT INTO losses VALUES (?, ?, ?)", -1, &insertion, NULL);
	LIST_FOR_EACH(loss, timeline->losses) {
		sqlite3_bind_int64(insertion, 1, loss.start);
		sqlite3_bind_int64(insertion, 2, loss.end);
		sqlite3_bind_int64(insertion, 3, (int64_t)loss.records);
		insert_row(insertion);
	}
}

static void bind_text_or_null(sqlite3_stmt *statement, int number, const char *text)
{
	sqlite3_bind_text(statement, number, *text ? text : NULL, -1, SQLITE_STATIC);
}

/* `seen` has the stacks whose frames are in the table. A path starts with its process. */
static void add_frames(sqlite3_stmt *insertion, const struct recording *recording, GHashTable *seen,
		       int32_t stack)
{
	static const char *const kinds[LOCATION_KINDS] = { [LOCATION_PROGRAM] = "program",
							   [LOCATION_KERNEL] = "kernel",
							   [LOCATION_NOTE] = "note",
							   [LOCATION_PYTHON] = "python" };

	if (!stack || !g_hash_table_add(seen, GINT_TO_POINTER(stack)))
		return;

	const location_list locations =
		timeline_path(&recording->profiler, NO_OWNER, stack)->locations;

	for (uint32_t depth = 0; depth + 1 < locations.count; depth++) {
		const struct location *location = locations.items[locations.count - 1 - depth];

		sqlite3_clear_bindings(insertion);
		sqlite3_bind_int(insertion, 1, stack);
		sqlite3_bind_int64(insertion, 2, depth);
		bind_text_or_null(insertion, 3, location->function);
		bind_text_or_null(insertion, 4, kinds[location->kind]);
		bind_text_or_null(insertion, 5, location->image);
		bind_text_or_null(insertion, 6, location->source);
		if (location->line)
			sqlite3_bind_int64(insertion, 7, location->line);
		insert_row(insertion);
	}
}

static void fill_frames(sqlite3 *database, const struct recording *recording)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(sqlite3_stmt) insertion = NULL;

	sqlite3_prepare_v2(database, "INSERT INTO frames VALUES (?, ?, ?, ?, ?, ?, ?)", -1,
			   &insertion, NULL);
	LIST_FOR_EACH(thread, recording->timeline->threads) {
		THREAD_FOR_EACH_ROW(struct sample_row, sample, thread, TABLE_SAMPLES)
			add_frames(insertion, recording, seen, sample->stack);
		THREAD_FOR_EACH_ROW(struct wait_row, wait, thread, TABLE_WAITS)
			add_frames(insertion, recording, seen, wait->stack);
	}
}

/* The largest power of two that is at most the argument, or 0. */
static void power_of_two_below(sqlite3_context *result, int count G_GNUC_UNUSED,
			       sqlite3_value **arguments)
{
	const int64_t value = sqlite3_value_int64(arguments[0]);

	sqlite3_result_int64(result,
			     value > 0 ? INT64_C(1) << (g_bit_storage((gulong)value) - 1) : 0);
}

/* The sample standard deviation, from the count, the sum and the sum of squares. */
static void deviation(sqlite3_context *result, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
	const double cases = sqlite3_value_double(arguments[0]),
		     sum = sqlite3_value_double(arguments[1]),
		     squares = sqlite3_value_double(arguments[2]);

	sqlite3_result_double(
		result, cases > 1 ? sqrt(MAX(squares - sum * sum / cases, 0) / (cases - 1)) : 0);
}

/* With no name, the database spills into a file that SQLite makes private and removes. */
sqlite3 *database_open(const struct recording *recording, const char *sql, GError **error)
{
	const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
	g_autoptr(sqlite3) database = NULL;

	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	if (sqlite3_open_v2("", &database, flags, NULL) != SQLITE_OK ||
	    sqlite3_exec(database, small_tables, NULL, NULL, NULL) != SQLITE_OK) {
		fail(error, "cannot make a database: %s", sqlite3_errmsg(database));
		return NULL;
	}
	tables_attach(database, recording->timeline);
	sqlite3_create_function(database, "power_of_two_below", 1, SQLITE_UTF8, NULL,
				power_of_two_below, NULL, NULL);
	sqlite3_create_function(database, "deviation", 3, SQLITE_UTF8, NULL, deviation, NULL, NULL);
	sqlite3_exec(database, "BEGIN", NULL, NULL, NULL);
	fill_facts(database, recording);
	fill_losses(database, recording->timeline);
	if (is_named_in(sql, "frames"))
		fill_frames(database, recording);
	if (sqlite3_exec(database, "COMMIT", NULL, NULL, NULL) != SQLITE_OK) {
		fail(error, "cannot fill the database: %s", sqlite3_errmsg(database));
		return NULL;
	}
	return g_steal_pointer(&database);
}

/* The draft is a file of its own, so a journal would protect nothing. */
static bool copy_tables(sqlite3 *database, const char *draft)
{
	g_autofree char *whole_path = g_canonicalize_filename(draft, NULL);
	sqlite3_str *sql = sqlite3_str_new(database);

	sqlite3_str_appendf(sql, "ATTACH %Q AS saved; PRAGMA saved.journal_mode = OFF; BEGIN;",
			    whole_path);
	for (enum timeline_table table = 0; table < TIMELINE_TABLES; table++)
		sqlite3_str_appendf(sql, "CREATE TABLE saved.%s AS SELECT * FROM main.%s;",
				    table_names[table], table_names[table]);
	sqlite3_str_appendall(sql, "CREATE TABLE saved.facts AS SELECT * FROM main.facts;"
				   "CREATE TABLE saved.losses AS SELECT * FROM main.losses;"
				   "CREATE TABLE saved.frames AS SELECT * FROM main.frames;"
				   "CREATE INDEX saved.frames_by_stack ON frames(stack, depth);"
				   "COMMIT; DETACH saved;");

	const bool ok =
		sqlite3_exec(database, sqlite3_str_value(sql), NULL, NULL, NULL) == SQLITE_OK;

	sqlite3_free(sqlite3_str_finish(sql));
	return ok;
}

bool database_export(sqlite3 *database, const char *path, GError **error)
{
	g_autofree char *draft = g_strdup_printf("%s.%08x", path, g_random_int());
	auto_close int descriptor = result_open(draft, O_WRONLY | O_EXCL | O_CLOEXEC);
	bool ok = descriptor >= 0 || fail_errno(error, "cannot write %s", path);

	ok = ok && (copy_tables(database, draft) ||
		    fail(error, "cannot write %s: %s", path, sqlite3_errmsg(database)));
	ok = ok && (!rename(draft, path) || fail_errno(error, "cannot write %s", path));
	if (!ok && descriptor >= 0)
		unlink(draft);
	return ok;
}
