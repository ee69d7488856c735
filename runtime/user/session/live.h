/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The live source of the stream: a module in the running kernel.
 *
 * The calling thread takes the module through its run, and so runs the handlers that can sleep. It
 * sends the stream's first record and its results. In between, the reader's thread sends the events
 * and their definitions. Other threads load unwind tables and pass standard input to the script.
 */
#pragma once

#include "runtime/user/cli/job.h"
#include "runtime/user/process/background.h"
#include "runtime/user/process/command.h"
#include "runtime/user/process/interrupt.h"
#include "runtime/user/session/narrowing.h"
#include "runtime/user/stream/stream.h"
#include "runtime/user/symbolize/helper_client.h"

/* What the process has set up for the run. All of it must outlast the source. */
struct live_setup {
	const struct job *job;
	struct command *command; /* held, and released once the probes are in */
	struct narrowing narrowing;
	struct signal_events signals;
	struct background *background; /* NULL in the foreground */
	struct helpers *helpers; /* NULL for a script with no user stacks */
	struct capture_writer *capture; /* is told when tracing starts and stops; or NULL */
};

/* Loads the module, and gives it the unwind tables of what is running. No handler has run yet. */
struct live_source *live_open(const struct live_setup *setup, GError **error);
/* Runs the script to its end. The consumer gets a whole stream even if this fails. */
bool live_run(struct live_source *live, const struct stream_consumer *consumer, GError **error);
/* After the run: tells the user what a cgroup hid, and which debug packages would name more frames.
 */
void live_note_gaps(const struct live_source *live);
/* After the run: says so if the stop trigger ended it, and fails if the start never fired. */
bool live_check_triggers(const struct live_source *live, GError **error);
/* Unloads the module. */
void live_close(struct live_source *live);
