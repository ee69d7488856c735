// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/cli/trace.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/process/command.h"
#include "runtime/user/session/input.h"
#include "runtime/user/session/reader.h"
#include "runtime/user/report/reports.h"
#include "runtime/user/output/summary.h"
#include "runtime/user/session/triggers.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

struct trace {
	const struct job *job;
	struct loaded_module module;
	struct command command;
	struct signal_events signals;
	struct background *background;
	struct helpers *helpers; /* NULL for a script with no user stacks */
};

/* Two runs that both made /proc/systemtap would draw a warning from the kernel, so until it is
 * there they take turns. The lock is on a file that only root can open. */
static bool arm(const struct loaded_module *module, GError **error)
{
	auto_close int turn = access("/proc/systemtap", F_OK) ?
				      open("/proc/vmallocinfo", O_RDONLY | O_CLOEXEC) :
				      -1;

	if (turn >= 0)
		flock(turn, LOCK_EX);
	return module_control(module, SPILE_CONTROL_ARM, NULL, "arm the probes", error);
}

/* Whoever reads what a begin probe prints must be able to count on the other probes. */
static bool begin(const struct loaded_module *module, struct reader *reader, GError **error)
{
	reader_hold(reader, true);

	const bool ok =
		module_control(module, SPILE_CONTROL_BEGIN, NULL, "run the begin probes", error);

	reader_hold(reader, false);
	return ok;
}

static bool run_probes(struct trace *trace, struct reader *reader, GError **error)
{
	const struct loaded_module *module = &trace->module;
	const struct waiting waiting = { trace->job,
					 module,
					 trace->signals,
					 reader_stop_event(reader),
					 trace->command.exit_event,
					 trace->background };

	if (!triggers_set(module, trace->job, error) || !arm(module, error) ||
	    !begin(module, reader, error))
		return false;
	reader_wait_for_begin_output(reader);
	if (rings_status(&module->rings)->stop_wanted &&
	    !rings_status(&module->rings)->has_fired[SPILE_START])
		return true;
	if (trace->job->options->verbosity)
		notice("tracing with module %s", module->name);
	waiting_announce(&waiting);
	background_ready(trace->background);
	notify_service_manager();
	if (!rings_status(&module->rings)->stop_wanted)
		command_release(&trace->command);

	struct input *input = input_start(module, trace->job);

	wait_for_the_end(&waiting);
	input_finish(input);
	return true;
}

static bool judge_triggers(const struct trace *trace, GError **error)
{
	const struct spile_status *status = rings_status(&trace->module.rings);
	const struct trigger *triggers = trace->job->triggers;

	if (status->has_fired[SPILE_STOP])
		notice("stopped on %s", triggers[SPILE_STOP].spelling);
	return status->has_fired[SPILE_START] || triggers[SPILE_START].kind == SPILE_ON_NOW ||
	       fail(error, "the start, %s, never fired, so nothing was recorded",
		    triggers[SPILE_START].spelling);
}

static bool run_loaded(struct trace *trace, GError **error)
{
	const struct job *job = trace->job;
	struct spile_totals totals = { 0 };
	struct supplier *supplier =
		supplier_start(&trace->module, (uint32_t)job->metadata.stack_needs, trace->helpers);
	struct symbolizer *symbolizer = symbolizer_create(&trace->module, supplier, trace->helpers);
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
	renderer.profiles->is_partial = rings_status(&trace->module.rings)->has_failed;
	if (rings_status(&trace->module.rings)->has_fired[SPILE_START])
		ok &= reports_write(job->options, renderer.profiles, ok ? error : NULL);
	renderer_deinit(&renderer);
	ok = ok && summary_print_times(&trace->module, job, error);
	summary_warn_of_troubles(&trace->module, &job->metadata);
	summary_warn_of_unkept_stacks(&trace->module);
	summary_warn(&totals);
	if (!job->options->hide_warnings)
		symbolizer_note_unnamed(symbolizer);
	symbolizer_destroy(symbolizer);
	supplier_finish(supplier);
	return ok && !totals.errors && judge_triggers(trace, error);
}

static bool judge_command(struct trace *trace)
{
	const int status = command_finish(&trace->command);
	struct pollfd interrupt = { .fd = trace->signals.interrupt, .events = POLLIN };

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

static bool trace_command(struct trace *trace, GError **error)
{
	const struct job *job = trace->job;

	if (job->command && !command_start_held(&trace->command, job->command, error))
		return false;
	trace->signals = interrupt_watch();

	const pid_t target = trace->command.pid ?: (pid_t)job->options->target_pid;
	const bool ok = module_load(&trace->module, job, target, error) && run_loaded(trace, error);

	module_unload(&trace->module);
	return judge_command(trace) && ok;
}

bool trace_running_kernel(const struct job *job, struct background *background, GError **error)
{
	struct trace trace = { .job = job, .command = COMMAND_NONE, .background = background };

	if (job->metadata.stack_needs & SPILE_NEEDS_FRAME_DATA) {
		trace.helpers = helpers_start(job->options->hide_warnings, error);
		if (!trace.helpers)
			return false;
	}

	const bool ok = trace_command(&trace, error);

	g_clear_pointer(&trace.helpers, helpers_finish);
	return ok;
}
