// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/sandbox/spawner.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/sandbox/channel.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	LONGEST_SPAWN_SECONDS = 20
};

struct spawner {
	GMutex mutex;
	int channel;
};

struct spawn_answer {
	pid_t pid;
	int failure; /* an errno */
};

/* channel_fork() passes no pointer to the child, which finds its role here. */
static const struct helper_role *starting_role;

/* The pidfd is made before the child can be reaped, so it cannot stand for another process. */
static void spawn_one(int channel)
{
	int ends[2] = { -1, -1 };
	const pid_t child = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) ? -1 : fork();

	if (!child) {
		close(channel);
		close(ends[0]);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		starting_role->serve(ends[1]);
		_exit(0);
	}

	const int process = child < 0 ? -1 : (int)syscall(SYS_pidfd_open, child, 0);
	const struct spawn_answer answer = { child, process < 0 ? errno : 0 };
	struct descriptors given = { { process, ends[0], -1 } };

	descriptor_close(&ends[1]);
	channel_send(channel, 0, &answer, sizeof(answer), given);
	descriptors_close(&given);
}

static void spawn_on_request(int channel, int kept G_GNUC_UNUSED)
{
	starting_role->prepare();
	while (channel_receive(channel, NULL, 0, NULL)) {
		spawn_one(channel);
		while (waitpid(-1, NULL, WNOHANG) > 0)
			;
	}
}

struct spawner *spawner_start(const struct helper_role *role, GError **error)
{
	starting_role = role;

	const int channel = channel_fork(spawn_on_request, -1);
	const struct timeval longest = { .tv_sec = LONGEST_SPAWN_SECONDS };

	if (channel < 0) {
		fail_errno(error, "cannot start the process that reads the traced programs' files");
		return NULL;
	}

	struct spawner *spawner = g_new0(struct spawner, 1);

	setsockopt(channel, SOL_SOCKET, SO_RCVTIMEO, &longest, sizeof(longest));
	spawner->channel = channel;
	g_mutex_init(&spawner->mutex);
	return spawner;
}

void spawner_finish(struct spawner *spawner)
{
	descriptor_close(&spawner->channel);
	g_mutex_clear(&spawner->mutex);
	g_free(spawner);
}

bool spawner_spawn(struct spawner *spawner, struct spawned *spawned, GError **error)
{
	struct descriptors given = NO_DESCRIPTORS;
	struct spawn_answer answer;

	g_mutex_lock(&spawner->mutex);

	const bool has_answered =
		channel_send(spawner->channel, 0, NULL, 0, NO_DESCRIPTORS) &&
		channel_receive(spawner->channel, &answer, sizeof(answer), &given);

	if (!has_answered)
		descriptor_close(&spawner->channel);
	g_mutex_unlock(&spawner->mutex);
	if (has_answered && given.each[0] >= 0 && given.each[1] >= 0) {
		*spawned = (struct spawned){ answer.pid, given.each[0], given.each[1] };
		return true;
	}
	descriptors_close(&given);
	if (!has_answered)
		return fail(error, "the process that starts the helpers has gone");
	errno = answer.failure ?: EMFILE;
	return fail_errno(error, "no helper could be started for it");
}
