// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/spawn.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

void spawn_reset_signals(void)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
}

struct child_setup {
	pid_t parent, group;
	uint64_t most_memory;
	bool leads_group;
};

/*
 * The child gets SIGTERM if this process dies. make then ends what it has started, even if the
 * janitor was killed too.
 */
static void prepare_child(void *data)
{
	const struct child_setup *setup = data;
	struct rlimit limit;

	if (setup->leads_group || setup->group)
		setpgid(0, setup->leads_group ? 0 : setup->group);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != setup->parent)
		_exit(1);
	if (setup->most_memory && !getrlimit(RLIMIT_DATA, &limit)) {
		limit.rlim_cur = MIN(limit.rlim_cur, setup->most_memory);
		setrlimit(RLIMIT_DATA, &limit);
	}
	spawn_reset_signals();
}

bool spawn_start(const struct spawn *spawn, struct child *child, GError **error)
{
	const GSpawnFlags flags =
		(spawn->environment ? G_SPAWN_SEARCH_PATH_FROM_ENVP : G_SPAWN_SEARCH_PATH) |
		G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
	struct child_setup setup = { getpid(), spawn->uses_terminal ? 0 : scratch_group(),
				     spawn->most_memory, spawn->deadline != 0 };
	int ends[2];
	GPid pid;

	if (pipe2(ends, O_CLOEXEC))
		return fail_errno(error, "cannot run %s", spawn->argv[0]);

	const bool started = g_spawn_async_with_fds(
		spawn->folder, (char **)spawn->argv, (char **)spawn->environment, flags,
		prepare_child, &setup, &pid, -1, ends[1], ends[1], error);

	close(ends[1]);
	if (started)
		*child = (struct child){ pid, ends[0], g_strdup(spawn->argv[0]), spawn->deadline };
	else
		close(ends[0]);
	return started;
}

/* Returns false if the deadline comes before the descriptor can be read. */
static bool is_readable_by(int descriptor, int64_t deadline)
{
	struct pollfd wanted = { .fd = descriptor, .events = POLLIN };

	for (int64_t left; deadline && (left = deadline - g_get_monotonic_time()) > 0;)
		if (poll(&wanted, 1, (int)MIN(left / 1000 + 1, INT_MAX)) > 0)
			return true;
	return !deadline;
}

/* Reads all of a child's output, and returns whether it has ended by the deadline, if any. */
static bool read_to_exit(pid_t pid, int reading, int64_t deadline, GString *output)
{
	auto_close int exit_event = deadline ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;
	char block[4096];
	ssize_t size;

	while (is_readable_by(reading, deadline) &&
	       (size = TEMP_FAILURE_RETRY(read(reading, block, sizeof(block)))) > 0)
		g_string_append_len(output, block, size);
	return is_readable_by(exit_event, deadline);
}

bool spawn_finish(struct child *child, GString *output, GError **error)
{
	const pid_t pid = child->pid;
	auto_close int reading = child->output;
	g_autofree char *name = child->name;
	const int64_t deadline = child->deadline;
	int status = 0;

	*child = (struct child){ .output = -1 };
	if (!read_to_exit(pid, reading, deadline, output)) {
		/* It is not waited for, since a process that is stuck on a disk outlives SIGKILL.
		 */
		kill(-pid, SIGKILL);
		return fail(error, "%s took too long, and was killed", name);
	}
	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return fail_errno(error, "cannot wait for %s", name);
	if (WIFSIGNALED(status))
		return fail(error, "%s was killed by signal %d", name, WTERMSIG(status));
	if (WEXITSTATUS(status))
		return fail(error, "%s ended with status %d", name, WEXITSTATUS(status));
	return true;
}

bool spawn_and_wait(const struct spawn *spawn, GString *output, GError **error)
{
	struct child child;

	return spawn_start(spawn, &child, error) && spawn_finish(&child, output, error);
}

bool is_plain_for_make(const char *text, const char *also)
{
	g_autofree char *allowed =
		g_strconcat(G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS PLAIN_PUNCTUATION, also, NULL);

	return !text[strspn(text, allowed)];
}
