#include "runtime/user/trace.h"

#include "lib/base/failure.h"
#include "runtime/user/command.h"
#include "runtime/user/interrupt.h"
#include "runtime/user/reader.h"
#include "runtime/user/summary.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

struct trace {
	const struct job *job;
	struct loaded_module module;
	struct command command;
	int interrupt_event;
};

static void wait_for_the_end(struct trace *trace, const struct reader *reader)
{
	const int64_t seconds = trace->job->options->timeout_seconds;
	const int64_t deadline = g_get_monotonic_time() + seconds * G_USEC_PER_SEC;
	struct pollfd events[] = {
		{ .fd = trace->interrupt_event, .events = POLLIN },
		{ .fd = reader_stop_event(reader), .events = POLLIN },
		{ .fd = trace->command.exit_event, .events = POLLIN },
	};

	for (;;) {
		const int64_t left = (deadline - g_get_monotonic_time() + 999) / 1000;

		if ((seconds && left <= 0) ||
		    poll(events, G_N_ELEMENTS(events), seconds ? (int)MIN(left, INT_MAX) : -1) > 0)
			return;
	}
}

static bool run_probes(struct trace *trace, struct reader *reader, GError **error)
{
	const struct loaded_module *module = &trace->module;

	if (!module_control(module, SPILE_CONTROL_ARM, NULL, "arm the probes", error) ||
	    !module_control(module, SPILE_CONTROL_BEGIN, NULL, "run the begin probes", error))
		return false;
	reader_wait_for_begin_output(reader);
	if (rings_status(&module->rings)->stop_wanted)
		return true;
	if (trace->job->options->verbosity)
		notice("tracing with module %s", module->name);
	command_release(&trace->command);
	wait_for_the_end(trace, reader);
	return true;
}

static bool run_loaded(struct trace *trace, GError **error)
{
	const struct job *job = trace->job;
	struct spile_totals totals = { 0 };
	struct supplier *supplier =
		supplier_start(&trace->module, (uint32_t)job->metadata.stack_needs);
	struct symbolizer *symbolizer = symbolizer_create(&trace->module, supplier);
	struct renderer renderer;

	sink_start(job->sink);
	renderer_init(&renderer, &job->metadata, job->sink, symbolizer,
		      job->options->hide_warnings);

	struct reader *reader = reader_start(&trace->module, &renderer);
	bool ok = run_probes(trace, reader, error);

	ok &= module_control(&trace->module, SPILE_CONTROL_END, NULL, "end the run",
			     ok ? error : NULL);
	ok &= reader_finish(reader, ok ? error : NULL);
	ok &= module_control(&trace->module, SPILE_CONTROL_TOTALS, &totals, "read the totals",
			     ok ? error : NULL);
	renderer_deinit(&renderer);
	ok = ok && summary_print_times(&trace->module, job, error);
	summary_warn_of_troubles(&trace->module, &job->metadata);
	summary_warn_of_unkept_stacks(&trace->module);
	summary_warn(&totals);
	if (!job->options->hide_warnings)
		symbolizer_note_unnamed(symbolizer);
	symbolizer_destroy(symbolizer);
	supplier_finish(supplier);
	return ok && !totals.errors;
}

static bool judge_command(struct trace *trace)
{
	const int status = command_finish(&trace->command);
	struct pollfd interrupt = { .fd = trace->interrupt_event, .events = POLLIN };

	/* Ctrl-C reaches the command too, and is no failure. */
	if (!status || poll(&interrupt, 1, 0) > 0)
		return true;
	if (trace->job->options->hide_warnings)
		return false;
	if (WIFSIGNALED(status))
		fprintf(stderr, "WARNING: Child process exited with signal %d (%s)\n",
			WTERMSIG(status), strsignal(WTERMSIG(status)));
	else
		fprintf(stderr, "WARNING: Child process exited with status %d\n",
			WEXITSTATUS(status));
	return false;
}

bool trace_running_kernel(const struct job *job, GError **error)
{
	struct trace trace = { .job = job, .command = COMMAND_NONE };

	if (job->command && !command_start_held(&trace.command, job->command, error))
		return false;
	trace.interrupt_event = interrupt_watch();

	const pid_t target = trace.command.pid ?: (pid_t)job->options->target_pid;
	const bool ok = module_load(&trace.module, job, target, error) && run_loaded(&trace, error);

	module_unload(&trace.module);
	return judge_command(&trace) && ok;
}
