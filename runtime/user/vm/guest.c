// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/vm/guest.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/capture/receiver.h"
#include "runtime/user/session/input.h"
#include "runtime/user/process/terminal.h"
#include "runtime/user/process/interrupt.h"
#include "runtime/user/report/reports.h"
#include "runtime/user/vm/console.h"
#include "runtime/user/vm/initramfs.h"
#include "runtime/user/vm/protocol.h"
#include "runtime/user/vm/qemu.h"
#include "runtime/user/vm/timed_reports.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	USUAL_LIMIT_SECONDS = 3600,
	/* How long a guest that was asked to stop may stay silent. */
	GRACE_SECONDS = 30,
};

struct guest {
	const struct job *job;
	struct qemu qemu;
	struct frame_receiver receiver;
	GString *console_log, *profile;
	struct capture_receiver *capture; /* NULL without --record */
	GString *timed_capture; /* NULL unless timed reports are wanted */
	struct signal_events signals;
	int64_t limit_seconds;
	int64_t deadline;
	bool started, input_wanted, stopping, out_of_time;
	bool done, has_status;
	int status;
	int stdout_failure; /* an errno */
};

static void set_deadline(struct guest *guest, int64_t seconds)
{
	guest->deadline = g_get_monotonic_time() + seconds * G_USEC_PER_SEC;
}

static void ask_to_stop(struct guest *guest)
{
	if (guest->stopping)
		return;
	guest->stopping = true;
	guest->done = !guest->started;
	set_deadline(guest, GRACE_SECONDS);
	frame_send(guest->qemu.channel, FRAME_INTERRUPT, NULL, 0);
}

static void handle_frame(struct guest *guest, const struct frame *frame)
{
	switch (frame->kind) {
	case FRAME_STARTED:
		guest->started = true;
		sink_start(guest->job->sink);
		break;
	case FRAME_STDOUT:
		if (!guest->stdout_failure &&
		    !descriptor_write_all(STDOUT_FILENO, frame->data, frame->size)) {
			guest->stdout_failure = errno;
			ask_to_stop(guest);
		}
		break;
	case FRAME_STDERR:
		descriptor_write_all(STDERR_FILENO, frame->data, frame->size);
		break;
	case FRAME_OUTPUT:
		sink_write(guest->job->sink, frame->data, frame->size);
		if (!sink_flush(guest->job->sink, NULL))
			ask_to_stop(guest);
		break;
	case FRAME_CAPTURE:
		if (guest->timed_capture)
			timed_reports_gather(guest->timed_capture, frame->data, frame->size);
		if (guest->capture &&
		    !capture_receiver_take(guest->capture, frame->data, frame->size))
			ask_to_stop(guest);
		break;
	case FRAME_PROFILE:
		g_string_append_len(guest->profile, frame->data, frame->size);
		break;
	case FRAME_INPUT_WANTED:
		guest->input_wanted = guest->job->command || input_is_probed(guest->job);
		break;
	case FRAME_FINISHED:
		memcpy(&guest->status, frame->data, sizeof(guest->status));
		guest->has_status = true;
		guest->done = true;
		break;
	default:
		break;
	}
	if (guest->stopping && !guest->out_of_time)
		set_deadline(guest, GRACE_SECONDS);
}

/* Reading the terminal from the background would stop this process. */
static bool may_read_input(void)
{
	const pid_t foreground = tcgetpgrp(STDIN_FILENO);

	return foreground < 0 || foreground == getpgrp();
}

static void forward_input(struct guest *guest)
{
	char block[PIPE_BUF];
	const ssize_t size = read(STDIN_FILENO, block, sizeof(block));

	if (size < 0 && (errno == EINTR || errno == EAGAIN))
		return;
	guest->input_wanted = false;
	frame_send(guest->qemu.channel, FRAME_INPUT, block, (size_t)MAX(size, 0));
}

static void pass_deadline(struct guest *guest)
{
	guest->done = guest->stopping;
	guest->out_of_time |= !guest->stopping;
	ask_to_stop(guest);
}

static void relay_once(struct guest *guest)
{
	enum {
		CHANNEL,
		CONSOLE,
		INTERRUPT,
		USER_SIGNAL,
		SNAPSHOT,
		INPUT
	};
	struct pollfd events[] = {
		[CHANNEL] = { guest->qemu.channel, POLLIN, 0 },
		[CONSOLE] = { guest->qemu.console, POLLIN, 0 },
		[INTERRUPT] = { guest->stopping ? -1 : guest->signals.interrupt, POLLIN, 0 },
		[USER_SIGNAL] = { guest->started ? guest->signals.user : -1, POLLIN, 0 },
		[SNAPSHOT] = { guest->capture ? guest->signals.snapshot : -1, POLLIN, 0 },
		[INPUT] = { guest->input_wanted && may_read_input() ? STDIN_FILENO : -1, POLLIN,
			    0 },
	};
	const int64_t left = (guest->deadline - g_get_monotonic_time()) / 1000;

	if (left <= 0) {
		pass_deadline(guest);
		return;
	}
	poll(events, G_N_ELEMENTS(events), (int)MIN(left, INT_MAX));
	if (events[CHANNEL].revents) {
		const enum frame_progress progress =
			frame_receive(guest->qemu.channel, &guest->receiver);

		if (progress == FRAME_WHOLE)
			handle_frame(guest, &guest->receiver.frame);
		else if (progress == FRAME_CHANNEL_CLOSED)
			descriptor_close(&guest->qemu.channel);
	}
	if (events[CONSOLE].revents && !console_read(guest->qemu.console, guest->console_log,
						     guest->job->options->verbosity > 1))
		descriptor_close(&guest->qemu.console);
	if (events[INTERRUPT].revents)
		ask_to_stop(guest);
	if (events[USER_SIGNAL].revents && !eventfd_read(guest->signals.user, &(eventfd_t){ 0 }))
		frame_send(guest->qemu.channel, FRAME_USER_SIGNAL, NULL, 0);
	if (events[SNAPSHOT].revents && !eventfd_read(guest->signals.snapshot, &(eventfd_t){ 0 }))
		capture_store_snapshot(guest->job->capture);
	if (events[INPUT].revents && may_read_input())
		forward_input(guest);
	guest->done |= guest->qemu.channel < 0 && guest->qemu.console < 0;
}

static bool judge(struct guest *guest, GError **error)
{
	if (guest->out_of_time)
		return fail(error,
			    "the guest reached its time limit of %" PRId64 " seconds; raise it "
			    "with --vm-timeout=SECONDS",
			    guest->limit_seconds);
	if (guest->stopping && !guest->started)
		return true;
	if (!guest->has_status) {
		console_print_cause(guest->console_log);
		if (guest->qemu.console >= 0)
			return fail(error, "the guest stopped answering");
		return fail(error,
			    guest->started ? "the guest crashed" : "the guest did not start");
	}
	if (guest->stdout_failure) {
		failure_set(error, guest->stdout_failure, "cannot write the output to stdout");
		return false;
	}
	if (!sink_flush(guest->job->sink, error))
		return false;
	if (WIFSIGNALED(guest->status))
		return fail(error, "in the guest, spile-run was killed by signal %d",
			    WTERMSIG(guest->status));
	return !guest->status;
}

static struct release *find_release(const struct job *job, GError **error)
{
	const char *built_for = job->metadata.release;
	g_autoptr(release_owner) release =
		release_find(job->options->guest_release ?: built_for, error);

	if (!release || !release_require_bootable(release, error))
		return NULL;
	if (!strcmp(release->name, built_for))
		return g_steal_pointer(&release);
	fail(error, "the module was built for kernel %s, not %s", built_for, release->name);
	return NULL;
}

/* Sharing the root would let the guest write everywhere, and the rest are the guest's own. */
static bool can_share(const char *folder)
{
	g_autofree char *slashed = g_strconcat(folder, "/", NULL);

	return strcmp(folder, "/") != 0 && strcmp(folder, "/dev") != 0 &&
	       !g_str_has_prefix(slashed, "/proc/") && !g_str_has_prefix(slashed, "/sys/");
}

static bool boot(struct guest *guest, GError **error)
{
	g_autoptr(release_owner) release = find_release(guest->job, error);
	g_autofree char *current = realpath(".", NULL);
	const bool shared = current && can_share(current);

	if (!release)
		return false;

	auto_close int initramfs =
		initramfs_create(guest->job, release, shared ? current : "/", shared, error);

	if (guest->job->options->verbosity)
		notice("booting a guest with kernel %s; it can write to %s", release->name,
		       shared ? current : "no folder of the host");
	return initramfs >= 0 &&
	       qemu_start(&guest->qemu, release, initramfs, shared ? current : NULL, error);
}

static bool write_reports(const struct guest *guest, GError **error)
{
	g_autoptr(GBytes) saved = g_bytes_new_static(guest->profile->str, guest->profile->len);

	return reports_convert(guest->job->options, saved, "the guest's profile", error) &&
	       (!guest->timed_capture ||
		timed_reports_write(guest->job, guest->timed_capture, error));
}

bool trace_in_guest(const struct job *job, GError **error)
{
	const struct run_options *options = job->options;
	g_autoptr(GString) console_log = g_string_new(NULL);
	g_autoptr(GString) profile = g_string_new(NULL);
	g_autoptr(GString) timed_capture =
		timed_reports_are_wanted(job) ? g_string_new(NULL) : NULL;
	struct guest guest = {
		.job = job,
		.profile = profile,
		.timed_capture = timed_capture,
		.capture = job->capture ? capture_receiver_create(job->capture) : NULL,
		.qemu = { .channel = -1, .console = -1 },
		.console_log = console_log,
		.signals = interrupt_watch(),
		.limit_seconds =
			options->guest_seconds ?: USUAL_LIMIT_SECONDS + options->timeout_seconds,
	};
	bool ok = boot(&guest, error);

	set_deadline(&guest, guest.limit_seconds);
	/* The limit holds even while this process is stuck behind output that nobody reads. */
	alarm((unsigned int)guest.limit_seconds + 2 * GRACE_SECONDS);
	input_prepare_terminal(job);
	while (ok && !guest.done)
		relay_once(&guest);
	terminal_restore();
	ok = ok && judge(&guest, error);
	qemu_stop(&guest.qemu);
	alarm(0);

	g_autoptr(GError) capture_error = NULL;

	if (guest.capture && !capture_receiver_finish(guest.capture, &capture_error)) {
		notice("%s", capture_error->message);
		ok = false;
	}

	return (!profile->len || write_reports(&guest, ok ? error : NULL)) && ok;
}
