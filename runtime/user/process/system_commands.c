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

struct system_commands {
	GPid running[MOST_RUNNING];
	guint count;
};

struct system_commands *system_commands_create(void)
{
	return g_new0(struct system_commands, 1);
}

static guint count_running(struct system_commands *system_commands)
{
	for (guint i = system_commands->count; i--;)
		if (waitpid(system_commands->running[i], NULL, WNOHANG))
			system_commands->running[i] =
				system_commands->running[--system_commands->count];
	return system_commands->count;
}

static bool wait_until_fewer(struct system_commands *system_commands, guint than)
{
	const int64_t deadline = g_get_monotonic_time() + PARTING_MICROSECONDS;

	while (count_running(system_commands) >= than && g_get_monotonic_time() < deadline)
		g_usleep(PAUSE_MICROSECONDS);
	return system_commands->count < than;
}

void system_commands_finish(struct system_commands *system_commands)
{
	wait_until_fewer(system_commands, 1);
	g_free(system_commands);
}

static void prepare_child(void *unused G_GNUC_UNUSED)
{
	spawn_reset_signals();
}

void system_commands_run(struct system_commands *system_commands, const char *command)
{
	const char *const argv[] = { "/bin/sh", "-c", command, NULL };
	g_autoptr(GError) error = NULL;

	if (!wait_until_fewer(system_commands, MOST_RUNNING))
		notice("system(): not running '%s', since %d earlier commands have not ended",
		       command, MOST_RUNNING);
	else if (g_spawn_async(NULL, (char **)argv, NULL,
			       G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN,
			       prepare_child, NULL,
			       &system_commands->running[system_commands->count], &error))
		system_commands->count++;
	else
		notice("system(): %s", error->message);
}
