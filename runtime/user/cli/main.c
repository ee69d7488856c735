// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * spile-run: runs a module that spile built.
 *
 *   cli/        checks what was asked for, and joins a source of the stream to the presentation
 *   stream/     the interface between those two: start at stream.h
 *   session/    the live source, which loads and drives a module in the running kernel
 *   capture/    the stream in a file: a consumer that saves it, and a source that reads it
 *   symbolize/  names frames and builds unwind tables for the live source
 *   sandbox/    the confined helper processes that read the traced programs' files
 *   output/     the presentation: the stream as text
 *   report/     the profiles in a stream, and the formats of --report
 *   process/    this process's signals, terminal, children and life in the background
 *   vm/         runs all of this again in a guest
 */
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/numbers.h"
#include "lib/kernel/release_completion.h"
#include "runtime/user/cli/saved_runs.h"
#include "runtime/user/cli/trace.h"
#include "runtime/user/vm/agent.h"
#include "runtime/user/vm/guest.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
	OPTION_MODULE_FD = RUN_OPTION_FIRST_FREE,
	OPTION_LIST,
	OPTION_STOP,
	OPTION_FROM,
};

static const char usage[] =
	"Usage: spile-run [OPTIONS] MODULE.ko [NAME=VALUE...]\n"
	"       spile-run --list | --stop NAME\n"
	"       spile-run --from CAPTURE [-o FILE] [--report FILE]\n"
	"       spile-run --from SAVED.pb.gz [--from ...] --report FILE\n"
	"Runs a module built by 'spile -p4', lists or ends the runs that -F began, replays a\n"
	"capture that --record made, or converts saved profiles into one report.\n\n";

struct arguments {
	struct run_options run;
	const char *module_path;
	int64_t module_descriptor; /* how spile hands a module over */
	GPtrArray *runs_to_stop, *saved_runs;
	int shown; /* what to show instead of a run: 'h', 'V' or 0 */
	bool lists_runs;
};

static bool take_option(int code, const char *value, void *data, GError **error)
{
	struct arguments *arguments = data;

	if (code == OPTION_MODULE_FD)
		return number_parse_option("--module-fd", value, 0, INT_MAX,
					   &arguments->module_descriptor, error);
	if (code == OPTION_STOP)
		g_ptr_array_add(arguments->runs_to_stop, (char *)value);
	else if (code == OPTION_FROM)
		g_ptr_array_add(arguments->saved_runs, (char *)value);
	else if (code == OPTION_LIST)
		arguments->lists_runs = true;
	else if (code != OPTION_OPERAND)
		arguments->shown = code;
	else if (!arguments->module_path)
		arguments->module_path = value;
	else if (strchr(value, '='))
		g_ptr_array_add(arguments->run.settings, (char *)value);
	else
		return fail(error, "expected NAME=VALUE after the module, not '%s'", value);
	return true;
}

static GBytes *read_module(const struct arguments *arguments, GError **error)
{
	auto_close int descriptor = (int)arguments->module_descriptor;

	if (descriptor >= 0)
		return descriptor_read_all(descriptor, "the module", error);
	if (arguments->module_path)
		return file_read(arguments->module_path, error);
	fail(error, "no module was named; see '%s --help'", g_get_prgname());
	return NULL;
}

static bool trace_in_background(const struct job *job, GError **error)
{
	struct background *background = background_start(job, error);
	const bool ok = background && trace_running_kernel(job, background, error);

	background_finish(background, ok);
	return ok;
}

/* --list, --stop and --from run no module. Beside -v and -w, each takes only itself, but
 * --from also takes the options that say where results go. */
static bool check_stands_alone(const struct arguments *arguments, const char *name, int code,
			       GError **error)
{
	const int plain[] = { 'v', 'w', code, 0 };
	const int with_results[] = { 'v', 'w', code, 'o', RUN_OPTION_REPORT, 0 };
	g_autofree char *others = given_options_other_than(
		arguments->run.given, code == OPTION_FROM ? with_results : plain);

	if (others)
		return fail(error, "%s cannot go with %s, which runs no module", others, name);
	return !arguments->module_path ||
	       fail(error, "%s takes no module, but was given '%s'%s", name, arguments->module_path,
		    code == OPTION_LIST ? "" : "; repeat the option for each name");
}

static bool present_saved_runs(const struct arguments *arguments, GError **error)
{
	return check_stands_alone(arguments, "--from", OPTION_FROM, error) &&
	       saved_runs_present(&arguments->run, arguments->saved_runs, error);
}

/* One run that cannot be stopped does not keep the others going. */
static bool stop_runs(const struct arguments *arguments, GError **error)
{
	bool ok = true;

	if (!check_stands_alone(arguments, "--stop", OPTION_STOP, error))
		return false;
	for (guint i = 0; i < arguments->runs_to_stop->len; i++) {
		g_autoptr(GError) failure = NULL;

		ok &= background_stop(arguments->runs_to_stop->pdata[i], &failure);
		if (failure)
			notice("%s", failure->message);
	}
	return ok;
}

static bool run(const struct arguments *arguments, GError **error)
{
	if (arguments->shown == 'V')
		return puts("spile-run (Spile) " PACKAGE_VERSION) >= 0;
	if (arguments->shown == 'h')
		return printf("%s%s", usage, run_options_help) >= 0;
	if (arguments->lists_runs)
		return check_stands_alone(arguments, "--list", OPTION_LIST, error) &&
		       background_list(error);
	if (arguments->runs_to_stop->len)
		return stop_runs(arguments, error);
	if (arguments->saved_runs->len)
		return present_saved_runs(arguments, error);

	g_autoptr(GBytes) image = read_module(arguments, error);
	struct job job;

	if (!image)
		return false;

	bool ok = job_init(&job, &arguments->run, image, arguments->module_path ?: "the module",
			   error);

	if (ok && arguments->run.in_background)
		ok = trace_in_background(&job, error);
	else if (ok)
		ok = arguments->run.in_guest ? trace_in_guest(&job, error) :
					       trace_running_kernel(&job, NULL, error);
	job_deinit(&job);
	return ok;
}

static void complete_value(struct completion *completion)
{
	if (completion->option == RUN_OPTION_VM)
		complete_release(completion);
	else if (completion->option == RUN_OPTION_START || completion->option == RUN_OPTION_STOP)
		trigger_complete(completion);
}

int main(int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "module-fd", required_argument, NULL, OPTION_MODULE_FD },
		{ "list", no_argument, NULL, OPTION_LIST },
		{ "stop", required_argument, NULL, OPTION_STOP },
		{ "from", required_argument, NULL, OPTION_FROM },
		{ 0 },
	};
	static const struct foreign_option foreign_options[] = {
		{ .name = "R" },
		{ .name = "u" },
		{ .name = "C:" },
		{ "b:", .refusal = "-s sets the size of the buffers" },
		{ "L", .refusal = "a module stops tracing when its spile-run ends" },
		{ "A", .refusal = "a module stops tracing when its spile-run ends" },
		{ "d", .refusal = "the next run removes a module that was left" },
		{ "D", .refusal = "-F runs in the background" },
		{ "M:", .refusal = "Spile has no interactive mode" },
		{ "N:", .refusal = "Spile uses its own namespaces" },
		{ "r:", .refusal = "Spile has no remote mode" },
		{ .name = NULL },
	};
	g_autoptr(GPtrArray) runs_to_stop = g_ptr_array_new();
	g_autoptr(GPtrArray) saved_runs = g_ptr_array_new();
	struct arguments arguments = { .module_descriptor = -1,
				       .runs_to_stop = runs_to_stop,
				       .saved_runs = saved_runs };
	const struct option_set own = { "",	     long_options, foreign_options,
					take_option, &arguments,   NULL };
	g_autoptr(GError) error = NULL;
	bool ok;

	g_set_prgname("spile-run");
	signal(SIGPIPE, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	if (agent_is_wanted(argc, argv)) {
		ok = agent_serve(&error);
	} else if (completion_line(argc, argv)) {
		run_options_complete(&own, usage, complete_value, completion_line(argc, argv));
		ok = true;
	} else {
		ok = run_options_parse(&arguments.run, &own, argc, argv, &error) &&
		     run(&arguments, &error);
		run_options_deinit(&arguments.run);
	}
	if (error)
		notice("%s", error->message);
	return !ok;
}
