// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/process/background.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

/* The registry has a file for each run, which the run keeps locked while it lives. The file's three
 * lines are the run's state, its process id and its output's path. */
#define REGISTRY "/run/spile"

enum {
	STATE_WIDTH = 9
};

enum entry_line {
	LINE_STATE,
	LINE_PID,
	LINE_OUTPUT,
	LINE_COUNT
};

struct background {
	char *name, *entry_path, *log_path;
	int entry, log, ready_pipe;
	bool is_ready;
};

static G_NORETURN void wait_for_child(pid_t child, int ready_pipe)
{
	int status = 0;
	char byte;

	if (TEMP_FAILURE_RETRY(read(ready_pipe, &byte, 1)) == 1)
		_exit(0);
	waitpid(child, &status, 0);
	_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

/* At a logout, systemd can kill all that is in the session's control group. */
static void leave_session(void)
{
	auto_close int root_group = open("/sys/fs/cgroup/cgroup.procs", O_WRONLY | O_CLOEXEC);

	setsid();
	signal(SIGHUP, SIG_IGN);
	if (root_group >= 0)
		descriptor_write_all(root_group, "0", 1);
}

static bool take_name(struct background *background, char *name)
{
	g_free(background->name);
	g_free(background->entry_path);
	descriptor_close(&background->entry);
	background->name = name;
	background->entry_path = g_build_filename(REGISTRY, name, NULL);
	background->entry = open(background->entry_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	return background->entry >= 0 && !flock(background->entry, LOCK_EX | LOCK_NB) &&
	       !ftruncate(background->entry, 0);
}

static bool enter_in_registry(struct background *background, const struct job *job, GError **error)
{
	g_autofree char *name = g_strcanon(g_strdup(job->metadata.title ?: job->module_name),
					   G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-", '_');
	g_autofree char *output = g_canonicalize_filename(job->options->output_path, NULL);
	g_autofree char *lines =
		g_strdup_printf("%-*s\n%d\n%s", STATE_WIDTH, "waiting", getpid(), output);

	if (g_mkdir_with_parents(REGISTRY, 0755) ||
	    !(take_name(background, g_strdup(name)) ||
	      take_name(background, g_strdup_printf("%s-%d", name, getpid()))) ||
	    !descriptor_write_all(background->entry, lines, strlen(lines)))
		return fail_errno(error, "-F cannot note the run in " REGISTRY);
	background->log_path = g_strconcat(output, ".log", NULL);
	background->log =
		result_open(background->log_path, O_WRONLY | O_TRUNC | O_NOFOLLOW | O_CLOEXEC);
	return background->log >= 0 ||
	       fail_errno(error, "cannot write the run's messages to %s", background->log_path);
}

struct background *background_start(const struct job *job, GError **error)
{
	int ends[2];
	const pid_t child = pipe2(ends, O_CLOEXEC) ? -1 : fork();

	if (child < 0) {
		fail_errno(error, "cannot go into the background");
		return NULL;
	}
	close(ends[child > 0]);
	if (child)
		wait_for_child(child, ends[0]);

	struct background *background = g_new(struct background, 1);

	*background = (struct background){ .entry = -1, .log = -1, .ready_pipe = ends[1] };
	leave_session();
	if (enter_in_registry(background, job, error))
		return background;
	background_finish(background, false);
	return NULL;
}

void background_ready(struct background *background)
{
	if (!background)
		return;

	auto_close int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

	notice("in the background, with messages in %s; 'spile-run --stop %s' ends it",
	       background->log_path, background->name);
	puts(background->name);
	fflush(stdout);
	dup2(nothing, STDIN_FILENO);
	dup2(nothing, STDOUT_FILENO);
	dup2(background->log, STDERR_FILENO);
	background->is_ready = descriptor_write_all(background->ready_pipe, "", 1);
}

void background_set_state(struct background *background, const char *state)
{
	g_autofree char *padded = g_strdup_printf("%-*s", STATE_WIDTH, state);

	if (background && !lseek(background->entry, 0, SEEK_SET))
		descriptor_write_all(background->entry, padded, STATE_WIDTH);
}

void background_finish(struct background *background, bool succeeded)
{
	if (!background)
		return;
	background_set_state(background, succeeded ? "done" : "failed");
	if (background->entry >= 0)
		unlink(background->entry_path);
	if (background->log >= 0 && !background->is_ready)
		unlink(background->log_path);
	descriptor_close(&background->entry);
	descriptor_close(&background->log);
	g_free(background->name);
	g_free(background->entry_path);
	g_free(background->log_path);
	g_free(background);
}

/* Gives the entry's lines, or NULL if it has not been written whole. */
static GStrv read_entry(int entry)
{
	char text[PATH_MAX + 64] = "";
	g_auto(GStrv) lines = pread(entry, text, sizeof(text) - 1, 0) > 0 ?
				      g_strsplit(text, "\n", LINE_COUNT) :
				      NULL;

	if (!lines || g_strv_length(lines) != LINE_COUNT)
		return NULL;
	g_strchomp(lines[LINE_STATE]);
	return g_steal_pointer(&lines);
}

/* Gives -1 for an entry that nobody has locked, whose run was killed. */
static int open_live_entry(const char *name)
{
	g_autofree char *path = g_build_filename(REGISTRY, name, NULL);
	int entry = open(path, O_RDONLY | O_CLOEXEC);

	if (entry >= 0 && !flock(entry, LOCK_SH | LOCK_NB))
		descriptor_close(&entry);
	return entry;
}

static bool may_see(const GPtrArray *names, GError **error)
{
	return !geteuid() || !names->len ||
	       fail(error, "only root can see or stop the runs in the background: use sudo");
}

bool background_list(GError **error)
{
	g_autoptr(GPtrArray) names = tree_list(REGISTRY);
	uint32_t count = 0;

	if (!may_see(names, error))
		return false;
	for (guint i = 0; i < names->len; i++) {
		auto_close int entry = open_live_entry(names->pdata[i]);
		g_auto(GStrv) lines = read_entry(entry);

		if (lines && !count++)
			printf("%-20s %-8s %-10s %s\n", "NAME", "PID", "STATE", "OUTPUT");
		if (lines)
			printf("%-20s %-8s %-10s %s\n", (char *)names->pdata[i], lines[LINE_PID],
			       lines[LINE_STATE], lines[LINE_OUTPUT]);
	}
	if (!count)
		notice("no run is in the background");
	return !fflush(stdout) || fail_errno(error, "cannot write the list");
}

static bool stop_entry(int entry, const char *name, pid_t pid, GError **error)
{
	auto_close int process = (int)syscall(SYS_pidfd_open, pid, 0);
	struct pollfd ending = { .fd = process, .events = POLLIN };

	if (process < 0 || syscall(SYS_pidfd_send_signal, process, SIGTERM, NULL, 0))
		return fail_errno(error, "cannot stop %s", name);
	TEMP_FAILURE_RETRY(poll(&ending, 1, -1));

	g_auto(GStrv) lines = read_entry(entry);

	if (!lines || strcmp(lines[LINE_STATE], "done") != 0)
		return fail(error, "%s has stopped, but it failed: see %s.log", name,
			    lines ? lines[LINE_OUTPUT] : "its output's name with ");
	notice("%s has stopped, and its output is in %s", name, lines[LINE_OUTPUT]);
	return true;
}

bool background_stop(const char *name, GError **error)
{
	g_autoptr(GPtrArray) names = tree_list(REGISTRY);

	if (!may_see(names, error))
		return false;
	for (guint i = 0; i < names->len; i++) {
		auto_close int entry = open_live_entry(names->pdata[i]);
		g_auto(GStrv) lines = read_entry(entry);

		if (lines && (!strcmp(name, names->pdata[i]) || !strcmp(name, lines[LINE_PID])))
			return stop_entry(entry, names->pdata[i],
					  (pid_t)g_ascii_strtoll(lines[LINE_PID], NULL, 10), error);
	}
	return fail(error, "no run in the background is named '%s'; 'spile-run --list' shows them",
		    name);
}

/* sd_notify(3) gives this protocol as stable, for programs that do not link systemd's library. */
void notify_service_manager(void)
{
	static const char message[] = "READY=1";
	const char *path = getenv("NOTIFY_SOCKET");
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	if (!path || !*path || strlen(path) >= sizeof(address.sun_path))
		return;

	auto_close int channel = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	g_strlcpy(address.sun_path, path, sizeof(address.sun_path));
	if (path[0] == '@')
		address.sun_path[0] = '\0';
	sendto(channel, message, strlen(message), MSG_NOSIGNAL, (struct sockaddr *)&address,
	       (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(path)));
}
