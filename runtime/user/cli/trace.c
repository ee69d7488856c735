// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/cli/trace.h"

#include "lib/base/failure.h"
#include "runtime/user/capture/writer.h"
#include "runtime/user/output/presentation.h"
#include "runtime/user/session/live.h"

#include <poll.h>

/* Joins the live source to the presentation. */
static bool run_script(const struct live_setup *setup, GError **error)
{
	const struct job *job = setup->job;
	struct live_source *live = live_open(setup, error);

	if (!live)
		return false;

	struct presentation *presentation =
		presentation_create(job->options, job->sink, COMMANDS_RUN);
	const struct stream_consumer shown = presentation_consumer(presentation);
	const struct stream_consumer consumer =
		setup->capture ? capture_writer_consumer(setup->capture, shown) : shown;
	bool ok = live_run(live, &consumer, error);

	ok &= presentation_finish(presentation, ok ? error : NULL);
	if (!job->options->hide_warnings)
		live_note_gaps(live);
	ok = ok && live_check_triggers(live, error);
	live_close(live);
	return ok;
}

/* Ends the -c command, and returns its wait status if it had failed by itself, or else 0. */
static int finish_command(const struct live_setup *setup)
{
	const int status = command_finish(setup->command);
	struct pollfd interrupt = { .fd = setup->signals.interrupt, .events = POLLIN };

	/* Ctrl-C reaches the command too, and is no failure. */
	if (!status || poll(&interrupt, 1, 0) > 0)
		return 0;
	if (!setup->job->options->hide_warnings)
		command_warn_of_failure(status);
	return status;
}

/* The run's own error comes first, but a capture that is not whole must never go unmentioned. */
static bool finish_capture(const struct live_setup *setup, int command_status, GError **error)
{
	g_autoptr(GError) failure = NULL;

	if (capture_writer_finish(setup->capture, command_status, *error ? (*error)->message : NULL,
				  &failure))
		return true;
	if (*error)
		notice("%s", failure->message);
	else
		g_propagate_error(error, g_steal_pointer(&failure));
	return false;
}

static bool run_with_command(struct live_setup *setup, GError **error)
{
	const struct job *job = setup->job;

	if (job->command && !command_start_held(setup->command, job->command, error))
		return false;
	setup->signals = interrupt_watch();
	if (job->capture)
		setup->capture = capture_writer_create(
			job->capture, (struct capture_events){ setup->signals.interrupt,
							       setup->signals.snapshot });

	const bool ok = run_script(setup, error);
	const int command_status = finish_command(setup);

	return (!setup->capture || finish_capture(setup, command_status, error)) &&
	       !command_status && ok;
}

/* The helpers' spawner and the command are forked first, while there is only one thread. */
static bool run_with_helpers(struct live_setup *setup, GError **error)
{
	const struct run_options *options = setup->job->options;

	if (setup->job->metadata.stack_needs & SPILE_NEEDS_FRAME_DATA) {
		setup->helpers = helpers_start(
			options->hide_warnings,
			run_options_target_command(options) || options->target_pid, error);
		if (!setup->helpers)
			return false;
	}

	const bool ok = run_with_command(setup, error);

	g_clear_pointer(&setup->helpers, helpers_finish);
	return ok;
}

bool trace_running_kernel(const struct job *job, struct background *background, GError **error)
{
	struct command command = COMMAND_NONE;
	struct live_setup setup = { .job = job, .command = &command, .background = background };
	const bool ok = narrowing_open(&setup.narrowing, job->options, error) &&
			run_with_helpers(&setup, error);

	narrowing_close(&setup.narrowing);
	return ok;
}
