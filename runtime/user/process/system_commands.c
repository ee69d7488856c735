// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/process/system_commands.h"

#include "lib/base/failure.h"
#include "lib/base/spawn.h"

#include <sys/wait.h>

enum {
	/* A script that calls system() for each of many events must not fill the process table. */
	MOST_RUNNING = 256,
	PARTING_MICROSECONDS = 5 * G_USEC_PER_SEC,
	PAUSE_MICROSECONDS = 2000,
};

struct helpers {
	GPid running[MOST_RUNNING];
	guint count;
};

struct helpers *helpers_create(void)
{
	return g_new0(struct helpers, 1);
}

static guint count_running(struct helpers *helpers)
{
	for (guint i = helpers->count; i--;)
		if (waitpid(helpers->running[i], NULL, WNOHANG))
			helpers->running[i] = helpers->running[--helpers->count];
	return helpers->count;
}

static bool wait_until_fewer(struct helpers *helpers, guint than)
{
	const int64_t deadline = g_get_monotonic_time() + PARTING_MICROSECONDS;

	while (count_running(helpers) >= than && g_get_monotonic_time() < deadline)
		g_usleep(PAUSE_MICROSECONDS);
	return helpers->count < than;
}

void helpers_finish(struct helpers *helpers)
{
	wait_until_fewer(helpers, 1);
	g_free(helpers);
}

static void prepare_child(void *unused G_GNUC_UNUSED)
{
	spawn_reset_signals();
}

void helpers_start(struct helpers *helpers, const char *command)
{
	const char *const argv[] = { "/bin/sh", "-c", command, NULL };
	g_autoptr(GError) error = NULL;

	if (!wait_until_fewer(helpers, MOST_RUNNING))
		notice("system(): not running '%s', since %d earlier commands have not ended",
		       command, MOST_RUNNING);
	else if (g_spawn_async(NULL, (char **)argv, NULL,
			       G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN,
			       prepare_child, NULL, &helpers->running[helpers->count], &error))
		helpers->count++;
	else
		notice("system(): %s", error->message);
}
