// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A killed process cannot clean up, so each folder has a janitor: a child that waits for the end of
 * a pipe. That comes when the owner is interrupted, or dies in any way. The janitor then ends the
 * tools and removes the folder.
 *
 * The janitor leads a process group of its own, which the tools join. So one signal reaches make
 * and all that it started, and a SIGKILL for the owner's group does not reach the janitor.
 *
 * If the janitor is killed too, the next run removes the folder. It knows one by its marker file,
 * on which the owner and the janitor hold a lock for as long as they live.
 */
#include "lib/base/scratch.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/interrupts.h"
#include "lib/base/spawn.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PREFIX "spile-"
#define MARKER ".spile-scratch"

enum {
	DEEPEST_NESTING = 4,
	/* A tool that has been sent SIGKILL can still finish making a file. */
	REMOVAL_TRIES = 100,
	REMOVAL_PAUSE_US = 10000,
};

struct scratch {
	char *path;
	int marker;
	int pipe_end; /* the end for writing, whose closing wakes the janitor */
	pid_t janitor;
};

/* These change only while the interrupts are blocked, since their handler reads them. */
static struct scratch scratches[DEEPEST_NESTING];
static uint32_t scratch_count;

static int open_marker(const char *folder, int flags)
{
	g_autofree char *path = g_build_filename(folder, MARKER, NULL);

	return open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | flags, 0600);
}

/*
 * A folder is abandoned if its marker is not locked. An empty marker is one that is yet to be
 * locked.
 */
static bool is_abandoned(const char *path)
{
	struct stat status;

	if (lstat(path, &status) || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
	    status.st_mode & (S_IRWXG | S_IRWXO))
		return false;

	auto_close int marker = open_marker(path, 0);

	return marker >= 0 && !fstat(marker, &status) && status.st_size &&
	       !flock(marker, LOCK_EX | LOCK_NB);
}

static void remove_abandoned(const char *parent)
{
	g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);

	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *path = g_str_has_prefix(name, PREFIX) ?
						g_build_filename(parent, name, NULL) :
						NULL;

		if (path && is_abandoned(path))
			tree_remove(path);
	}
}

/* The janitor must leave its group before it kills the rest. A process can found only the group of
 * its own id, so it joins one that a child founds. The child is reaped only afterwards. */
static void kill_tools(void)
{
	const pid_t other_group = fork();

	if (!other_group)
		_exit(setpgid(0, 0));
	if (other_group > 0)
		waitid(P_PID, (id_t)other_group, &(siginfo_t){ 0 }, WEXITED | WNOWAIT);
	kill(-getpid(), other_group > 0 && !setpgid(0, other_group) ? SIGKILL : SIGTERM);
	waitpid(other_group, NULL, 0);
}

/*
 * The janitor's whole life. Nothing is ever written to the pipe, so the read returns when the owner
 * closes it. The interrupts stay blocked.
 */
static G_GNUC_NORETURN void run_janitor(const char *path, int pipe_end)
{
	char byte;

	prctl(PR_SET_NAME, "build-janitor");
	for (uint32_t i = 0; i < scratch_count; i++)
		close(scratches[i].pipe_end);
	setpgid(0, 0);
	TEMP_FAILURE_RETRY(read(pipe_end, &byte, 1));
	kill_tools();
	for (uint32_t i = 0; i < REMOVAL_TRIES && !access(path, F_OK); i++) {
		g_usleep(i ? REMOVAL_PAUSE_US : 0);
		tree_remove(path);
	}
	_exit(0);
}

/* Waits for the janitors, so that the folders are gone before this process dies of the signal. */
static void die_of_interrupt(int number)
{
	while (scratch_count) {
		close(scratches[--scratch_count].pipe_end);
		waitpid(scratches[scratch_count].janitor, NULL, 0);
	}
	signal(number, SIG_DFL);
	raise(number);
}

/* An interrupt that is ignored, as under nohup, or that has a handler, is left alone. */
static void swap_handlers(sighandler_t from, sighandler_t to)
{
	struct sigaction wanted = { .sa_handler = to, .sa_mask = interrupts_set() }, present;

	for (int number = 1; number < SIGRTMIN; number++)
		if (sigismember(&wanted.sa_mask, number) == 1 &&
		    !sigaction(number, NULL, &present) && present.sa_handler == from)
			sigaction(number, &wanted, NULL);
}

static bool start_janitor(struct scratch *scratch)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return false;
	scratch->janitor = fork();
	if (!scratch->janitor) {
		close(ends[1]);
		run_janitor(scratch->path, ends[0]);
	}
	close(ends[0]);
	scratch->pipe_end = ends[1];
	if (scratch->janitor < 0)
		descriptor_close(&scratch->pipe_end);
	else
		setpgid(scratch->janitor, scratch->janitor);
	return scratch->janitor > 0;
}

static bool claim(struct scratch *scratch)
{
	scratch->marker = open_marker(scratch->path, O_CREAT | O_EXCL);
	/* If the lock or the write fails, the only loss is that no later run removes the folder. */
	if (scratch->marker >= 0 && !flock(scratch->marker, LOCK_EX))
		descriptor_write_all(scratch->marker, "\n", 1);
	return start_janitor(scratch);
}

char *scratch_create(GError **error)
{
	g_autofree char *wanted = realpath(g_get_tmp_dir(), NULL);
	const char *parent =
		wanted && is_plain_for_make(wanted, "") && !strchr(wanted, ',') ? wanted : "/tmp";
	struct scratch scratch = { g_build_filename(parent, PREFIX "XXXXXX", NULL), .marker = -1 };

	g_assert(scratch_count < DEEPEST_NESTING);
	remove_abandoned(parent);

	DEFER_INTERRUPTS;
	const bool is_made = g_mkdtemp_full(scratch.path, 0700);

	if (is_made && claim(&scratch)) {
		scratches[scratch_count++] = scratch;
		swap_handlers(SIG_DFL, die_of_interrupt);
		return g_strdup(scratch.path);
	}
	fail_errno(error, "cannot make a temporary folder in %s", parent);
	descriptor_close(&scratch.marker);
	if (is_made)
		tree_remove(scratch.path);
	g_free(scratch.path);
	return NULL;
}

/* Kills the janitor with its group, which also ends any process that a tool left behind. */
static void dismiss_janitor(void)
{
	struct scratch *scratch = &scratches[--scratch_count];

	kill(-scratch->janitor, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(scratch->janitor, NULL, 0));
	descriptor_close(&scratch->pipe_end);
	descriptor_close(&scratch->marker);
	g_clear_pointer(&scratch->path, g_free);
	if (!scratch_count)
		swap_handlers(die_of_interrupt, SIG_DFL);
}

void scratch_remove(void)
{
	DEFER_INTERRUPTS;
	tree_remove(scratches[scratch_count - 1].path);
	dismiss_janitor();
}

void scratch_keep(void)
{
	DEFER_INTERRUPTS;
	g_autofree char *marker = g_build_filename(scratches[scratch_count - 1].path, MARKER, NULL);

	unlink(marker);
	dismiss_janitor();
}

pid_t scratch_group(void)
{
	return scratch_count ? scratches[scratch_count - 1].janitor : 0;
}
