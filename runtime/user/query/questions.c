// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Most questions are SQL, in questions/NAME.sql. A statement after the comment "-- table: TITLE"
 * is printed. One after "-- weights" runs only for --report, and gives the owner, stack, note,
 * nanoseconds, start and end of each weight of the question's profile. A statement may use :top,
 * :elapsed and :cpus.
 */
#include "runtime/user/query/questions.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/suggest.h"
#include "lib/cli/input_limits.h"
#include "lib/cli/install.h"
#include "runtime/user/query/answer.h"
#include "runtime/user/query/database.h"
#include "runtime/user/report/grouping.h"
#include "runtime/user/report/reports.h"
#include "runtime/user/report/top.h"
#include "runtime/user/timeline/critical_path.h"
#include "runtime/user/timeline/path_end.h"

#define TABLE_MARKER "-- table: "
#define WEIGHTS_MARKER "-- weights"

enum method {
	BY_SQL,
	BY_LATENCY_SQL, /* its own file, and then latency.sql */
	BY_CPU_PROFILE,
	BY_OFF_CPU_PROFILE,
};

struct question {
	const char *name, *summary;
	enum method method;
	int64_t usual_top;
	/* Bits of enum spile_recorded: the answer is refused without one of `needs`, and is marked
	 * without one of `wants`. */
	uint32_t needs, wants;
};

static const struct question questions[] = {
	{ "critical-path", "what the last mark waited for, the largest steps first", BY_SQL, 10,
	  CRITICAL_PATH_NEEDS, SPILE_RECORDS_STACKS | SPILE_RECORDS_SAMPLES },
	{ "cpu", "the functions that used the CPUs", BY_CPU_PROFILE, 25, SPILE_RECORDS_SAMPLES, 0 },
	{ "offcpu", "the stacks at which threads were blocked", BY_OFF_CPU_PROFILE, 10,
	  CRITICAL_PATH_NEEDS, SPILE_RECORDS_STACKS },
	{ "cputop", "the threads that used the CPUs", BY_SQL, 20, SPILE_RECORDS_SWITCHES, 0 },
	{ "syscallstats", "the system calls: how many, how long, and how they failed",
	  BY_LATENCY_SQL, 20, SPILE_RECORDS_SYSCALLS, 0 },
	{ "iolatency", "how long input and output took, as calls and on disks", BY_LATENCY_SQL, 20,
	  0, SPILE_RECORDS_SYSCALLS | SPILE_RECORDS_IO },
	{ "schedlatency", "how long threads waited for a CPU", BY_LATENCY_SQL, 20,
	  CRITICAL_PATH_NEEDS, 0 },
	{ "irqstats", "how long the interrupts took", BY_LATENCY_SQL, 20, SPILE_RECORDS_INTERRUPTS,
	  0 },
	{ "processes", "each program, with its start, its length and how it ended", BY_SQL,
	  INT64_MAX, SPILE_RECORDS_PROCESSES, 0 },
};
static const struct question overview = { "overview", "", BY_SQL, 10, 0, 0 };

/* One question, as it is being answered. */
struct asking {
	const struct request *request;
	const struct question *question;
	const char *sql; /* NULL if the answer is a profile */
	struct recording *recording;
	struct answer answer;
	struct path_end end; /* if the critical path was found */
	struct weight_source weights; /* its data is the statement of WEIGHTS_MARKER, or NULL */
	int64_t elapsed;
};

void questions_list(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(questions); i++)
		printf("  %-15s %s\n", questions[i].name, questions[i].summary);
}

void questions_complete(struct completion *completion)
{
	completion->kind = COMPLETE_WORDS;
	for (size_t i = 0; i < G_N_ELEMENTS(questions); i++)
		completion_offer(completion, questions[i].name, " ");
}

static const struct question *find_question(const char *name, GError **error)
{
	struct suggestion suggestion = { .wanted = name };

	if (!name)
		return &overview;
	for (size_t i = 0; i < G_N_ELEMENTS(questions); i++) {
		if (!strcmp(name, questions[i].name))
			return &questions[i];
		suggestion_offer(&suggestion, questions[i].name);
	}

	struct arena *arena = arena_create();

	fail(error, "there is no question '%s'; %s", name,
	     suggestion_hint(&suggestion, arena) ?: "--help lists them");
	arena_destroy(arena);
	return NULL;
}

static bool append_file(GString *sql, const char *name, GError **error)
{
	g_autofree char *relative = g_strdup_printf("runtime/user/query/questions/%s.sql", name);
	g_autofree char *path = install_data_path(relative);
	g_autoptr(GBytes) text = file_read(path, error);

	if (text)
		g_string_append_len(sql, g_bytes_get_data(text, NULL),
				    (gssize)g_bytes_get_size(text));
	return text;
}

/* The setting of the example `record` that leaves out the first of those kinds. */
static const char *setting_for(uint32_t kinds)
{
	static const char *const settings[] = { "hz",	     "switches", "stacks", "wakeups",
						"processes", "syscalls", "io",	   "interrupts" };

	return settings[g_bit_nth_lsf(kinds, -1)];
}

static bool check_recorded(const struct asking *asking, uint32_t needs, GError **error)
{
	const uint32_t lacking = needs & ~asking->recording->timeline->recorded;

	return !lacking || fail(error, "%s cannot answer that, since it was recorded with %s=0",
				asking->recording->path, setting_for(lacking));
}

static const char *target_of(const struct recording *recording)
{
	return summary_fact(&recording->summary, STREAM_KEY_TARGET);
}

static bool find_path(struct asking *asking, GError **error)
{
	const struct recording *recording = asking->recording;
	const struct path_request request = { asking->request->path_end, target_of(recording),
					      recording->path };

	return check_recorded(asking, CRITICAL_PATH_NEEDS, error) &&
	       path_find_to_end(recording->timeline, &request, &asking->end, error);
}

static bool is_about_path(const struct asking *asking)
{
	return asking->sql && tables_named_in(asking->sql) & TABLE_BIT(TABLE_PATH);
}

static uint32_t tables_needed(const struct asking *asking)
{
	const struct request *request = asking->request;
	const enum method method = asking->question->method;
	uint32_t tables = asking->sql		   ? tables_named_in(asking->sql) :
			  method == BY_CPU_PROFILE ? TABLE_BIT(TABLE_SAMPLES) :
						     TABLE_BIT(TABLE_WAITS);

	if (reports_include(request->reports, REPORT_TRACE_EVENTS))
		tables |= STATE_TABLES;
	if (request->reports->len && asking->question == &overview)
		tables |= PROFILED_TABLES;
	if (is_about_path(asking) || reports_include(request->reports, REPORT_HTML))
		tables |= CRITICAL_PATH_TABLES;
	return request->databases->len ? ALL_TABLES : tables;
}

/* What the run left out on purpose is no loss, but an answer without it must not look whole. */
static void note_omissions(const struct asking *asking)
{
	struct recording *recording = asking->recording;
	const struct timeline *timeline = recording->timeline;

	for (uint32_t lacking = asking->question->wants & ~timeline->recorded; lacking;
	     lacking &= lacking - 1)
		LIST_APPEND(recording->arena, recording->omissions,
			    arena_printf(recording->arena, "the capture was recorded with %s=0",
					 setting_for(lacking)));
	if (asking->question->needs == SPILE_RECORDS_SWITCHES)
		return;
	for (uint32_t i = 0; i < timeline->owners->len; i++)
		if (timeline_owner(timeline, i)->is_chosen &&
		    timeline_owner(timeline, i)->is_reported)
			return;
	if (selection_names_threads(&timeline->selection))
		LIST_APPEND(recording->arena, recording->omissions,
			    "the run did not cover those threads, so it has only their scheduling");
}

/* A database or a page has the path if the capture has an end for one. The overview suits any
 * capture. */
static bool prepare(struct asking *asking, GError **error)
{
	const struct request *request = asking->request;
	const struct timeline *timeline = asking->recording->timeline;
	const struct selection *selection = &request->selection;
	const bool is_plain_overview = asking->question == &overview && !request->sql &&
				       !selection_names_threads(selection) && !selection->since &&
				       selection->until == INT64_MAX;

	if ((!is_plain_overview && !recording_check_selection(asking->recording, error)) ||
	    !check_recorded(asking, asking->question->needs, error))
		return false;
	if (is_about_path(asking) || request->path_end) {
		if (!find_path(asking, error))
			return false;
	} else if (request->databases->len) {
		find_path(asking, NULL);
	}
	if (!timeline->has_path && reports_include(request->reports, REPORT_HTML))
		path_find_if_possible(asking->recording->timeline, target_of(asking->recording));
	note_omissions(asking);
	asking->elapsed = (is_about_path(asking) && !request->sql ? asking->end.time :
								    timeline->selection.until) -
			  timeline->selection.since;
	return true;
}

static int64_t top_of(const struct asking *asking)
{
	return asking->request->top ?: asking->question->usual_top;
}

static void bind_parameters(const struct asking *asking, sqlite3_stmt *statement)
{
	sqlite3_bind_int64(statement, sqlite3_bind_parameter_index(statement, ":top"),
			   top_of(asking));
	sqlite3_bind_int64(statement, sqlite3_bind_parameter_index(statement, ":elapsed"),
			   asking->elapsed);
	sqlite3_bind_int64(statement, sqlite3_bind_parameter_index(statement, ":cpus"),
			   asking->recording->timeline->cpu_count);
}

static bool visit_rows(const struct weight_source *source, struct timeline *timeline,
		       struct weight_visitor visitor, GError **error)
{
	sqlite3_stmt *statement = source->data;

	while (sqlite3_step(statement) == SQLITE_ROW) {
		const char *note = (const char *)sqlite3_column_text(statement, 2);

		visitor.take(visitor.data,
			     &(struct timeline_weight){
				     (uint32_t)sqlite3_column_int64(statement, 0),
				     sqlite3_column_int(statement, 1),
				     note ? timeline_intern(timeline, note, strlen(note)) : 0,
				     .amount = sqlite3_column_int64(statement, 3),
				     sqlite3_column_int64(statement, 4),
				     sqlite3_column_int64(statement, 5) });
	}
	return sqlite3_reset(statement) == SQLITE_OK ||
	       fail(error, "the query failed: %s", sqlite3_errmsg(sqlite3_db_handle(statement)));
}

/* A page reads the weights a second time, so their statement is kept. */
static bool keep_if_weights(struct asking *asking, sqlite3_stmt **statement)
{
	if (asking->request->sql || !strstr(sqlite3_sql(*statement), WEIGHTS_MARKER))
		return false;
	asking->weights = (struct weight_source){ asking->question->name, "microseconds",
						  .is_in_nanoseconds = true, visit_rows,
						  g_steal_pointer(statement) };
	return true;
}

/* A statement's text starts with the comments that come before it. */
static int run_statement(struct asking *asking, sqlite3_stmt *statement)
{
	const char *marker = strstr(sqlite3_sql(statement), TABLE_MARKER);
	const char *title = marker ? marker + strlen(TABLE_MARKER) : "";
	const uint32_t count = asking->answer.table_count;
	g_autofree char *own_title = g_strndup(title, strcspn(title, "\n"));
	g_autofree char *users_title = count ? g_strdup_printf("rows%u", count + 1) : NULL;

	bind_parameters(asking, statement);
	if (!sqlite3_column_count(statement))
		return sqlite3_step(statement);
	if (asking->request->sql)
		return answer_table(&asking->answer, users_title ?: "rows", statement);
	if (count && !asking->recording->timeline->has_started)
		return SQLITE_DONE;
	return answer_table(&asking->answer, own_title, statement);
}

static bool run_sql(struct asking *asking, sqlite3 *database, GError **error)
{
	for (const char *rest = asking->sql; *rest;) {
		g_autoptr(sqlite3_stmt) statement = NULL;

		if (sqlite3_prepare_v2(database, rest, -1, &statement, &rest) != SQLITE_OK ||
		    (statement && !keep_if_weights(asking, &statement) &&
		     run_statement(asking, statement) != SQLITE_DONE))
			return fail(error, "the query failed: %s", sqlite3_errmsg(database));
	}
	return asking->answer.table_count ||
	       fail(error, "the query has no statement that gives rows");
}

static void print_profile(struct asking *asking)
{
	const struct recording *recording = asking->recording;
	const bool is_cpu = asking->question->method == BY_CPU_PROFILE;
	g_autoptr(GString) text = g_string_new(NULL);

	timeline_profile(&recording->profiler, is_cpu ? &cpu_weights : &off_cpu_weights, NULL);

	struct profile *whole = recording->profiles->all.items[0];

	whole->grouping = asking->request->grouping;

	const struct profile *profile = profile_grouped(recording->profiles, whole);

	asking->answer.row_count = profile->samples.count;
	if (asking->request->is_json)
		write_top_json(stdout, recording->profiles, profile, top_of(asking));
	else if (is_cpu)
		write_top_functions(text, recording->profiles, profile, top_of(asking));
	else
		write_top_stacks(text, profile, top_of(asking));
	printf("%s%s", text->len ? "\n" : "", text->str);
}

static void print_next_steps(const struct asking *asking)
{
	if (!asking->recording->timeline->has_started) {
		puts("\nIt has no timed events. 'spile-run --from' gives its script's output and reports.");
		return;
	}
	puts("\nThe questions are:");
	questions_list();
}

static bool print_answer(struct asking *asking, sqlite3 *database, GError **error)
{
	const struct request *request = asking->request;
	const bool has_end = is_about_path(asking) && !request->sql;

	asking->answer = (struct answer){ asking->recording, request->is_json,
					  .is_users_sql = request->sql };
	answer_begin(&asking->answer, (double)asking->elapsed / 1e9,
		     has_end ? asking->end.description : NULL);
	if (!asking->sql)
		print_profile(asking);
	else if (!run_sql(asking, database, error))
		return false;
	answer_end(&asking->answer);
	if (asking->question == &overview && !request->sql && !request->is_json)
		print_next_steps(asking);
	if (fflush(stdout) || ferror(stdout))
		return fail_errno(error, "cannot write the answer");
	if (!asking->answer.row_count && !request->sql)
		notice("warning: %s has nothing for that question in the chosen range and threads",
		       request->capture);
	return true;
}

static bool write_reports(const struct asking *asking, sqlite3 *database, GError **error)
{
	const struct request *request = asking->request;
	const struct recording *recording = asking->recording;

	for (guint i = 0; i < request->databases->len; i++)
		if (!database_export(database, request->databases->pdata[i], error))
			return false;
	if (!request->reports->len)
		return true;
	if (asking->question == &overview)
		timeline_profile_all(&recording->profiler);
	else if (asking->sql &&
		 !timeline_profile(&recording->profiler,
				   asking->weights.data ? &asking->weights : &critical_path_weights,
				   error))
		return false;
	LIST_FOR_EACH(profile, recording->profiles->all)
		profile->grouping = request->grouping;
	return recording_write_reports(recording, request->reports, error);
}

/* A question's reports have only its own profile, and none that the script made. */
static bool answer_loaded(struct asking *asking, GError **error)
{
	const struct request *request = asking->request;

	if (!prepare(asking, error))
		return false;
	if (request->sql)
		input_limits_lift_time();

	g_autoptr(sqlite3) database = database_open(asking->recording,
						    request->databases->len ? NULL :
						    request->sql	    ?:
									      "",
						    error);

	const bool ok = database && print_answer(asking, database, error) &&
			write_reports(asking, database, error);

	sqlite3_finalize(asking->weights.data);
	return ok;
}

bool questions_answer(const struct request *request, GError **error)
{
	const struct question *question = find_question(request->question, error);
	g_autoptr(GString) sql = g_string_new(request->sql);

	if (!question)
		return false;

	const bool is_sql = question->method == BY_SQL || question->method == BY_LATENCY_SQL;

	if ((is_sql && !request->sql && !append_file(sql, question->name, error)) ||
	    (question->method == BY_LATENCY_SQL && !append_file(sql, "latency", error)))
		return false;

	struct asking asking = { request, question, .sql = is_sql ? sql->str : NULL };

	if (request->path_end && !is_about_path(&asking) && !request->databases->len &&
	    !reports_include(request->reports, REPORT_HTML))
		return fail(error, "--to says where a critical path ends, and none was asked for");
	if (request->grouping && is_sql && !request->reports->len)
		return fail(error, "--by groups the answers of cpu and offcpu, and any --report");
	asking.recording = recording_load(
		request->capture, request->selection,
		tables_needed(&asking) | (question == &overview ? SCRIPTS_PROFILES : 0), error);
	if (!asking.recording)
		return false;

	const bool ok = answer_loaded(&asking, error);

	recording_destroy(asking.recording);
	return ok;
}
