// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/session/run_facts.h"

#include "runtime/user/stream/records.h"

#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

static void G_GNUC_PRINTF(2, 3) add_entry(GString *entries, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_string_append_vprintf(entries, format, arguments);
	va_end(arguments);
	g_string_append_c(entries, '\0');
}

void run_facts_send(const struct run_options *options, pid_t target,
		    const struct stream_consumer *consumer)
{
	g_autoptr(GString) entries = g_string_new(NULL);
	g_autofree char *command = options->command_argv ? g_strjoinv(" ", options->command_argv) :
							   g_strdup(options->command_line);
	g_autoptr(GString) settings = g_string_new(NULL);
	const time_t now = time(NULL);
	char date[sizeof("2000-01-01T00:00:00Z")];
	struct utsname system;
	struct tm universal;

	for (guint i = 0; i < options->settings->len; i++)
		g_string_append_printf(settings, "%s%s", i ? " " : "",
				       (const char *)options->settings->pdata[i]);
	if (run_options_are_narrowed(options))
		g_string_append_printf(settings, "%s--%s=%s", settings->len ? " " : "",
				       options->cgroup ? "cgroup" : "container",
				       options->cgroup ?: options->container);
	if (!uname(&system)) {
		add_entry(entries, STREAM_KEY_HOST "%s", system.nodename);
		add_entry(entries, STREAM_KEY_KERNEL "%s", system.release);
	}
	add_entry(entries, STREAM_KEY_CPUS "%ld", sysconf(_SC_NPROCESSORS_ONLN));
	if (gmtime_r(&now, &universal) && strftime(date, sizeof(date), "%FT%TZ", &universal))
		add_entry(entries, STREAM_KEY_DATE "%s", date);
	if (command)
		add_entry(entries, STREAM_KEY_COMMAND "%s", command);
	if (settings->len)
		add_entry(entries, STREAM_KEY_SETTINGS "%s", settings->str);
	if (target > 0)
		add_entry(entries, STREAM_KEY_TARGET "%d", target);
	stream_send(consumer, STREAM_RUN, entries->str, entries->len, NULL, 0);
}

void run_facts_send_length(int64_t microseconds, const struct stream_consumer *consumer)
{
	g_autoptr(GString) entries = g_string_new(NULL);

	add_entry(entries, STREAM_KEY_SECONDS "%.3f", (double)microseconds / 1e6);
	stream_send(consumer, STREAM_RUN, entries->str, entries->len, NULL, 0);
}
