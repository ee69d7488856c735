// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * spile-report: answers questions about a capture. It needs no rights.
 *
 * timeline/recording.c loads the capture into a timeline, whose model is in timeline/timeline.h.
 *
 *   tables.c      shows that timeline to SQLite, and database.c adds the rest of the database
 *   questions.c   runs a question, which is most often a file of questions/
 *   answer.c      prints the tables
 *   compare.c     loads the two runs of --diff, whose comparison is in diff/
 */
#include "lib/base/failure.h"
#include "lib/base/numbers.h"
#include "lib/cli/result_paths.h"
#include "runtime/user/diff/formats.h"
#include "runtime/user/query/compare.h"
#include "runtime/user/query/database.h"
#include "runtime/user/query/questions.h"
#include "runtime/user/report/reports.h"

#include <getopt.h>
#include <stdio.h>

enum option_code {
	OPTION_SINCE = 0x100,
	OPTION_UNTIL,
	OPTION_PROCESS,
	OPTION_PID,
	OPTION_TID,
	OPTION_TO,
	OPTION_TOP,
	OPTION_BY,
	OPTION_JSON,
	OPTION_SQL,
	OPTION_REPORT,
	OPTION_DIFF,
	OPTION_NORMALIZE,
	OPTION_SORT,
};

static const struct option long_options[] = {
	{ "since", required_argument, NULL, OPTION_SINCE },
	{ "until", required_argument, NULL, OPTION_UNTIL },
	{ "process", required_argument, NULL, OPTION_PROCESS },
	{ "pid", required_argument, NULL, OPTION_PID },
	{ "tid", required_argument, NULL, OPTION_TID },
	{ "to", required_argument, NULL, OPTION_TO },
	{ "top", required_argument, NULL, OPTION_TOP },
	{ "by", required_argument, NULL, OPTION_BY },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "sql", required_argument, NULL, OPTION_SQL },
	{ "report", required_argument, NULL, OPTION_REPORT },
	{ "diff", no_argument, NULL, OPTION_DIFF },
	{ "normalize", no_argument, NULL, OPTION_NORMALIZE },
	{ "sort", required_argument, NULL, OPTION_SORT },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ 0 },
};

static const char usage[] =
	"Usage: spile-report CAPTURE [QUESTION] [OPTIONS]\n"
	"       spile-report --diff BEFORE AFTER [OPTIONS]\n"
	"Answers a question about a capture of 'spile --example record --record CAPTURE'.\n"
	"With no question, it gives an overview.\n\n"
	"  --since TIME, --until TIME\n"
	"                   only that range: from the start, as in 1.2s or 300ms, or mark:NAME\n"
	"  --process NAME, --pid ID, --tid ID\n"
	"                   only those threads\n"
	"  --to END         end the critical path at a mark, exec:PROGRAM, exit:PROGRAM or tid:ID\n"
	"  --top N          print that many rows\n"
	"  --by GROUP       group a profile by process, pid, thread or tid\n"
	"  --json           print JSON\n"
	"  --sql QUERY      ask in SQL; docs/recording.md has the tables\n"
	"  --report FILE    also write FILE: .html, .svg, .folded, .pb.gz, .trace.json or .db\n"
	"  --diff           compare two captures or .pb.gz reports; --report takes .html, .svg or .folded\n"
	"  --normalize      with --diff, scale the weights before to the total after\n"
	"  --sort COLUMN    with --diff, list the largest changes in self or in total\n"
	"  -h, --help, -V, --version\n\n"
	"The questions are:\n";

struct arguments {
	struct request request;
	const char *since, *until; /* or NULL */
	bool compares, normalizes;
	const char *sort; /* or NULL */
	int shown; /* what to show instead of an answer: 'h', 'V' or 0 */
};

static bool take_id(const char *option, const char *value, int32_t *id, GError **error)
{
	int64_t number;

	if (!number_parse_option(option, value, 1, INT32_MAX, &number, error))
		return false;
	*id = (int32_t)number;
	return true;
}

static const char *const grouping_names[SPILE_GROUPINGS] = { [SPILE_BY_PROCESS] = "process",
							     [SPILE_BY_PID] = "pid",
							     [SPILE_BY_THREAD] = "thread",
							     [SPILE_BY_TID] = "tid" };

static bool take_grouping(struct request *request, const char *value, GError **error)
{
	for (request->grouping = 0; request->grouping < SPILE_GROUPINGS; request->grouping++)
		if (!strcmp(value, grouping_names[request->grouping]))
			return true;
	return fail(error, "--by takes process, pid, thread or tid, not '%s'", value);
}

static bool take_report(const struct request *request, const char *path, GError **error)
{
	const bool is_database = g_str_has_suffix(path, DATABASE_ENDING);

	if (!is_database && report_format_of(path) == REPORT_FORMATS)
		return fail(error,
			    "--report needs a name that ends in .html, .svg, .folded, .pb.gz, "
			    ".trace.json or .db, not '%s'",
			    path);
	g_ptr_array_add(is_database ? request->databases : request->reports, (char *)path);
	return true;
}

static bool take_text(const char **field, const char *value)
{
	*field = value;
	return true;
}

static bool take_option(struct arguments *arguments, int code, const char *value, GError **error)
{
	struct request *request = &arguments->request;

	switch (code) {
	case OPTION_SINCE:
		return take_text(&arguments->since, value);
	case OPTION_UNTIL:
		return take_text(&arguments->until, value);
	case OPTION_PROCESS:
		return take_text(&request->selection.process, value);
	case OPTION_PID:
		return take_id("--pid", value, &request->selection.pid, error);
	case OPTION_TID:
		return take_id("--tid", value, &request->selection.tid, error);
	case OPTION_TO:
		return take_text(&request->path_end, value);
	case OPTION_TOP:
		return number_parse_option("--top", value, 1, INT32_MAX, &request->top, error);
	case OPTION_BY:
		return take_grouping(request, value, error);
	case OPTION_JSON:
		request->is_json = true;
		return true;
	case OPTION_SQL:
		return take_text(&request->sql, value);
	case OPTION_REPORT:
		return take_report(request, value, error);
	case OPTION_DIFF:
		arguments->compares = true;
		return true;
	case OPTION_NORMALIZE:
		arguments->normalizes = true;
		return true;
	case OPTION_SORT:
		return take_text(&arguments->sort, value);
	default:
		arguments->shown = code;
		return true;
	}
}

/* A second value would silently replace the first, where a user may expect both to count. */
static bool parse_options(struct arguments *arguments, int argc, char **argv, GError **error)
{
	bool was_given[G_N_ELEMENTS(long_options)] = { false };

	opterr = 0;
	for (int code, index = -1;
	     (code = getopt_long(argc, argv, ":hV", long_options, &index)) != -1; index = -1) {
		if (code == ':')
			return fail(error, "%s needs a value", argv[optind - 1]);
		if (code == '?' && optopt > 0 && optopt < OPTION_SINCE)
			return fail(error, "there is no option -%c; see --help", optopt);
		if (code == '?')
			return fail(error, "there is no option %s; see --help", argv[optind - 1]);
		if (optarg && code != OPTION_REPORT && index >= 0 && was_given[index])
			return fail(error, "--%s may be given only once", long_options[index].name);
		if (index >= 0)
			was_given[index] = true;
		if (!take_option(arguments, code, optarg, error))
			return false;
	}
	return true;
}

/* Finding a mark takes a pass over the capture. Of several with one name, a range has the widest.
 */
static bool find_mark(const char *capture, const char *name, bool wants_last, int64_t *time,
		      GError **error)
{
	struct recording *recording =
		recording_load(capture, WHOLE_RUN, TABLE_BIT(TABLE_MARKS), error);
	bool is_found = false;

	if (!recording)
		return false;
	LIST_FOR_EACH(thread, recording->timeline->threads) {
		THREAD_FOR_EACH_ROW(struct named_row, mark, thread, TABLE_MARKS) {
			if (strcmp(timeline_text(recording->timeline, mark->name), name) != 0)
				continue;
			if (!is_found || wants_last == (mark->end > *time))
				*time = mark->end;
			is_found = true;
		}
	}
	recording_destroy(recording);
	return is_found || fail(error, "%s has no mark '%s'", capture, name);
}

static bool parse_time(const char *capture, const char *option, const char *text, int64_t *time,
		       GError **error)
{
	if (!text)
		return true;
	if (g_str_has_prefix(text, "mark:"))
		return find_mark(capture, text + strlen("mark:"), !strcmp(option, "--until"), time,
				 error);
	return duration_parse(text, time) ||
	       fail(error,
		    "%s takes a time from the start, such as 1.2s or 300ms, or mark:NAME, not '%s'",
		    option, text);
}

/* Gives the range of the command line as it applies to one capture. */
static bool choose_range(const struct arguments *arguments, const char *capture,
			 struct selection *selection, GError **error)
{
	return parse_time(capture, "--since", arguments->since, &selection->since, error) &&
	       parse_time(capture, "--until", arguments->until, &selection->until, error) &&
	       (selection->since < selection->until ||
		fail(error, "--until %s is not after %s%s", arguments->until,
		     arguments->since ? "--since " : "the start", arguments->since ?: ""));
}

static bool check_comparison(const struct arguments *arguments, int count, GError **error)
{
	const struct request *request = &arguments->request;
	const char *sort = arguments->sort;
	const char *unfit = request->sql			  ? "--sql" :
			    request->path_end			  ? "--to" :
			    request->grouping != SPILE_BY_PROCESS ? "--by" :
								    NULL;

	if (count != DIFF_SIDES)
		return fail(error, "--diff takes two files, BEFORE and AFTER, but was given %d",
			    count);
	if (unfit)
		return fail(error, "%s cannot go with --diff", unfit);
	if (sort && strcmp(sort, "self") != 0 && strcmp(sort, "total") != 0)
		return fail(error, "--sort takes self or total, not '%s'", sort);
	return diff_reports_check(request->databases, error) &&
	       diff_reports_check(request->reports, error) &&
	       reports_check(&(struct run_options){ .reports = request->reports }, error);
}

static bool compare(const struct arguments *arguments, int count, char *const *operands,
		    GError **error)
{
	struct comparison comparison = { .has_range = arguments->since || arguments->until,
					 .normalizes = arguments->normalizes,
					 .sorts_by_total = !g_strcmp0(arguments->sort, "total") };

	if (!check_comparison(arguments, count, error))
		return false;
	for (enum diff_side side = 0; side < DIFF_SIDES; side++) {
		comparison.paths[side] = operands[side];
		comparison.selections[side] = arguments->request.selection;
		if ((comparison.has_range && !comparison_check_range(operands[side], error)) ||
		    !choose_range(arguments, operands[side], &comparison.selections[side], error))
			return false;
	}
	return comparison_answer(&comparison, &arguments->request, error);
}

static bool ask(struct arguments *arguments, int count, char *const *operands, GError **error)
{
	struct request *request = &arguments->request;

	for (int i = 0; i < count; i++)
		if (!result_paths_check_reports(request->reports, operands[i], error) ||
		    !result_paths_check_reports(request->databases, operands[i], error))
			return false;
	if (arguments->compares)
		return compare(arguments, count, operands, error);
	if (arguments->normalizes || arguments->sort)
		return fail(error, "%s goes only with --diff",
			    arguments->sort ? "--sort" : "--normalize");
	if (!count)
		return fail(error, "no capture was named; see '%s --help'", g_get_prgname());
	if (count > (request->sql ? 1 : 2))
		return fail(error, "expected one capture and %s, but was also given '%s'",
			    request->sql ? "--sql" : "at most one question", operands[count - 1]);
	request->capture = operands[0];
	request->question = count > 1 ? operands[1] : NULL;
	return reports_check(&(struct run_options){ .reports = request->reports }, error) &&
	       reports_check(&(struct run_options){ .reports = request->databases }, error) &&
	       choose_range(arguments, request->capture, &request->selection, error) &&
	       questions_answer(request, error);
}

static void complete_value(struct completion *completion)
{
	if (completion->option == OPTION_OPERAND &&
	    completion_count(completion, OPTION_OPERAND) == 1 &&
	    !completion_count(completion, OPTION_DIFF))
		questions_complete(completion);
	for (size_t i = 0; completion->option == OPTION_BY && i < SPILE_GROUPINGS; i++)
		completion_offer(completion, grouping_names[i], " ");
}

static bool run(struct arguments *arguments, int argc, char **argv, GError **error)
{
	static const struct completer completer = { "-:hV", long_options, usage,
						    .offer = complete_value };

	if (completion_line(argc, argv)) {
		completion_answer(&completer, completion_line(argc, argv));
		return true;
	}
	if (!parse_options(arguments, argc, argv, error))
		return false;
	if (arguments->shown == 'V')
		return puts("spile-report (Spile) " PACKAGE_VERSION) >= 0;
	if (arguments->shown != 'h')
		return ask(arguments, argc - optind, argv + optind, error);
	fputs(usage, stdout);
	questions_list();
	return true;
}

int main(int argc, char **argv)
{
	g_autoptr(GPtrArray) reports = g_ptr_array_new();
	g_autoptr(GPtrArray) databases = g_ptr_array_new();
	struct arguments arguments = {
		.request = { .selection = WHOLE_RUN, .reports = reports, .databases = databases }
	};
	g_autoptr(GError) error = NULL;

	g_set_prgname("spile-report");

	const bool ok = run(&arguments, argc, argv, &error);

	if (error)
		notice("%s", error->message);
	return !ok;
}
