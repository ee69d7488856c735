// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/base/spawn.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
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
};

/*
 * The child gets SIGTERM if this process dies. make then ends what it has started, even if the
 * janitor was killed too.
 */
static void prepare_child(void *data)
{
	const struct child_setup *setup = data;
	struct rlimit limit;

	if (setup->group)
		setpgid(0, setup->group);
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
				     spawn->most_memory };
	int ends[2];
	GPid pid;

	if (pipe2(ends, O_CLOEXEC))
		return fail_errno(error, "cannot run %s", spawn->argv[0]);

	const bool started = g_spawn_async_with_fds(
		spawn->folder, (char **)spawn->argv, (char **)spawn->environment, flags,
		prepare_child, &setup, &pid, -1, ends[1], ends[1], error);

	close(ends[1]);
	if (started)
		*child = (struct child){ pid, ends[0], g_strdup(spawn->argv[0]) };
	else
		close(ends[0]);
	return started;
}

bool spawn_finish(struct child *child, GString *output, GError **error)
{
	const pid_t pid = child->pid;
	auto_close int reading = child->output;
	g_autofree char *name = child->name;
	char block[4096];
	int status = 0;

	*child = (struct child){ .output = -1 };
	for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(reading, block, sizeof(block)))) > 0;)
		g_string_append_len(output, block, size);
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
