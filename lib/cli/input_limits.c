// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/cli/input_limits.h"

#include "lib/base/text.h"
#include "lib/cli/memory_limit.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

enum {
	/* The program's code, its stack and what is resident of the file are not counted as data.
	 */
	UNCOUNTED_MB = 64,
	/* A real capture takes well under a tenth of this time. */
	LEAST_SECONDS = 10,
	BYTES_PER_SECOND = 10 << 10,
};

/* The messages are made beforehand, since neither handler can allocate. */
static char *out_of_memory, *out_of_time;

static G_NORETURN void end_with(const char *message)
{
	const ssize_t written G_GNUC_UNUSED = write(STDERR_FILENO, message, strlen(message));

	_exit(1);
}

/* An allocation that fails is a fatal error of GLib's. */
static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
	if (strstr(message, "allocat"))
		end_with(out_of_memory);
	g_log_default_handler(domain, level, message, data);
}

static void on_time_used(int signal_number G_GNUC_UNUSED)
{
	end_with(out_of_time);
}

void input_limits_impose(const char *path, uint64_t size)
{
	const uint64_t seconds = memory_limit_scale(LEAST_SECONDS + size / BYTES_PER_SECOND);
	g_autofree char *name = text_printable(path);
	struct rlimit data;

	out_of_memory = g_strdup_printf("%s: %s is too large: reading it may take %" PRIu64
					" GB; " MEMORY_LIMIT_HINT "\n",
					g_get_prgname(), name, memory_limit_scale(1));
	out_of_time = g_strdup_printf(
		"%s: %s asks for too much work: a file of its size may take %" PRIu64
		" seconds of the processor; " MEMORY_LIMIT_VARIABLE "=N allows N times that\n",
		g_get_prgname(), name, seconds);
	g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
			  on_glib_error, NULL);
	if (!getrlimit(RLIMIT_DATA, &data)) {
		data.rlim_cur = MIN(data.rlim_cur, memory_limit_bytes() - (UNCOUNTED_MB << 20));
		setrlimit(RLIMIT_DATA, &data);
	}
	signal(SIGPROF, on_time_used);
	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = (time_t)seconds }, NULL);
}

void input_limits_lift_time(void)
{
	setitimer(ITIMER_PROF, &(struct itimerval){ 0 }, NULL);
}
