// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/vm/agent.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/spawn.h"
#include "runtime/user/vm/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	STREAM_COUNT = 4,
	PORT_WAIT_MILLISECONDS = 30000
};

static const enum frame_kind stream_kinds[STREAM_COUNT] = { FRAME_STDOUT, FRAME_STDERR,
							    FRAME_OUTPUT, FRAME_CAPTURE };

struct agent {
	int channel; /* the virtio port to the host */
	/* The job's stdout, its stderr, and the FIFOs that stand for its -o file and its capture.
	 */
	int streams[STREAM_COUNT];
	int input; /* the job's stdin */
	bool input_asked; /* a FRAME_INPUT_WANTED has not been answered yet */
	int child_event; /* a signalfd for SIGCHLD */
	GPid job;
	bool job_ended;
	int status; /* the job's wait status */
	struct frame_receiver receiver;
};

bool agent_is_wanted(int argc, char **argv)
{
	return getpid() == 1 && argc == 2 && !strcmp(argv[1], "--guest-agent");
}

/* The port appears some time after its driver is loaded. */
static bool open_channel(struct agent *agent, GError **error)
{
	glob_t found;

	for (int waited = 0; glob("/dev/vport*", 0, NULL, &found); waited++) {
		if (waited == PORT_WAIT_MILLISECONDS)
			return fail(error, "the guest has no port to the host");
		g_usleep(1000);
	}
	agent->channel = open(found.gl_pathv[0], O_RDWR | O_CLOEXEC);
	globfree(&found);
	return agent->channel >= 0 || fail_errno(error, "cannot open the port to the host");
}

static bool mount_shared_folder(const char *folder, GError **error)
{
	/* Writes go straight through, and files can still be mapped. */
	static const char options[] = "trans=virtio,version=9p2000.L,cache=mmap,msize=512000";

	if (g_mkdir_with_parents(folder, 0755) || mount(GUEST_WORK_TAG, folder, "9p", 0, options))
		return fail_errno(error, "cannot share %s with the guest", folder);
	return true;
}

/*
 * The job gets a process group of its own, so that an interrupt reaches all of it, as from a
 * terminal. Its streams are opened to all, so that a command of any user can reopen /dev/stdout.
 */
static void prepare_job(void *unused G_GNUC_UNUSED)
{
	sigset_t interrupt;

	spawn_reset_signals();
	setsid();
	for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
		fchmod(descriptor, 0666);
	/* An interrupt that comes early waits until spile-run can end cleanly. */
	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	sigprocmask(SIG_BLOCK, &interrupt, NULL);
}

static bool start_job(struct agent *agent, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(GUEST_REQUEST_PATH, error);

	if (!bytes)
		return false;

	g_autoptr(GVariant) request = g_variant_ref_sink(
		g_variant_new_from_bytes(G_VARIANT_TYPE(GUEST_REQUEST_TYPE), bytes, FALSE));
	g_auto(GStrv) argv = NULL;
	g_auto(GStrv) environment = NULL;
	g_autofree char *folder = NULL;
	gboolean shared;

	g_variant_get(request, "(^aay^aay^ayb)", &argv, &environment, &folder, &shared);
	if (shared && !mount_shared_folder(folder, error))
		return false;
	mkfifo(GUEST_OUTPUT_PATH, 0600);
	agent->streams[2] = open(GUEST_OUTPUT_PATH, O_RDWR | O_CLOEXEC);
	mkfifo(GUEST_CAPTURE_PATH, 0600);
	agent->streams[3] = open(GUEST_CAPTURE_PATH, O_RDWR | O_CLOEXEC);
	return g_spawn_async_with_pipes(folder, argv, environment, G_SPAWN_DO_NOT_REAP_CHILD,
					prepare_job, NULL, &agent->job, &agent->input,
					&agent->streams[0], &agent->streams[1], error);
}

/*
 * Reads a stream once and sends that to the host. Returns the number of bytes, and closes the
 * stream at its end.
 */
static size_t forward_stream(struct agent *agent, uint32_t index)
{
	char block[FRAME_LARGEST];
	const ssize_t size = read(agent->streams[index], block, sizeof(block));

	if (size <= 0) {
		descriptor_close(&agent->streams[index]);
		return 0;
	}
	frame_send(agent->channel, stream_kinds[index], block, (size_t)size);
	return (size_t)size;
}

static void handle_host_frame(struct agent *agent)
{
	const struct frame *frame = &agent->receiver.frame;

	if (frame_receive(agent->channel, &agent->receiver) != FRAME_WHOLE)
		return;
	if (frame->kind == FRAME_INTERRUPT) {
		kill(-agent->job, SIGINT);
		return;
	}
	if (frame->kind == FRAME_USER_SIGNAL) {
		kill(agent->job, SIGUSR1);
		return;
	}
	agent->input_asked = false;
	if (!frame->size || !descriptor_write_all(agent->input, frame->data, frame->size))
		descriptor_close(&agent->input);
}

/* The agent is init, so it reaps every orphan too. */
static void reap_children(struct agent *agent)
{
	struct signalfd_siginfo signal_info;
	int status;

	if (read(agent->child_event, &signal_info, sizeof(signal_info)) < 0)
		return;
	for (pid_t child; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
		if (child == agent->job) {
			agent->job_ended = true;
			agent->status = status;
		}
	}
}

static void relay_once(struct agent *agent)
{
	enum {
		CHANNEL = STREAM_COUNT,
		CHILD,
		INPUT,
		EVENT_COUNT
	};
	struct pollfd events[EVENT_COUNT] = {
		[CHANNEL] = { agent->channel, POLLIN, 0 },
		[CHILD] = { agent->child_event, POLLIN, 0 },
		[INPUT] = { agent->input_asked ? -1 : agent->input, POLLOUT, 0 },
	};

	for (uint32_t i = 0; i < STREAM_COUNT; i++)
		events[i] = (struct pollfd){ agent->streams[i], POLLIN, 0 };
	poll(events, EVENT_COUNT, -1);
	for (uint32_t i = 0; i < STREAM_COUNT; i++)
		if (events[i].revents)
			forward_stream(agent, i);
	if (events[INPUT].revents)
		agent->input_asked = frame_send(agent->channel, FRAME_INPUT_WANTED, NULL, 0);
	if (events[CHANNEL].revents)
		handle_host_frame(agent);
	if (events[CHILD].revents)
		reap_children(agent);
}

/* A process that the command left behind may hold a stream open, so its end is not waited for. */
static void forward_what_is_left(struct agent *agent, uint32_t index)
{
	int waiting = 0;

	ioctl(agent->streams[index], FIONREAD, &waiting);
	while (waiting > 0 && agent->streams[index] >= 0)
		waiting -= (int)forward_stream(agent, index);
}

static void forward_profile(const struct agent *agent)
{
	auto_close int profile = open(GUEST_PROFILE_PATH, O_RDONLY | O_CLOEXEC);
	char block[FRAME_LARGEST];

	for (ssize_t size; profile >= 0 && (size = read(profile, block, sizeof(block))) > 0;)
		frame_send(agent->channel, FRAME_PROFILE, block, (size_t)size);
}

bool agent_serve(GError **error)
{
	struct agent agent = { .channel = -1 };
	sigset_t child_signal;

	umask(022);
	sigemptyset(&child_signal);
	sigaddset(&child_signal, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child_signal, NULL);
	agent.child_event = signalfd(-1, &child_signal, SFD_CLOEXEC);
	if (!open_channel(&agent, error) || !start_job(&agent, error))
		return false;
	frame_send(agent.channel, FRAME_STARTED, NULL, 0);
	while (!agent.job_ended)
		relay_once(&agent);
	for (uint32_t i = 0; i < STREAM_COUNT; i++)
		forward_what_is_left(&agent, i);
	forward_profile(&agent);
	sync();
	frame_send(agent.channel, FRAME_FINISHED, &agent.status, sizeof(agent.status));
	for (;;)
		pause();
}
