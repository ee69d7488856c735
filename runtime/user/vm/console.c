// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/vm/console.h"

#include "lib/base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
	LARGEST_LOG = 256 * 1024,
	LINES_OF_A_CRASH = 120,
	LINES_OTHERWISE = 20,
	LINES_BEFORE = 3
};

/* The log is escaped, since the kernel's messages quote the names of processes. */
static void print_log(const char *before, const char *text, const char *after)
{
	g_autofree char *printable = text_printable_lines(text);

	fprintf(stderr, "%s%s%s", before, printable, after);
}

bool console_read(int console, GString *log, bool echo)
{
	char block[4096];
	const ssize_t size = TEMP_FAILURE_RETRY(read(console, block, sizeof(block)));
	const size_t start = log->len;

	for (ssize_t i = 0; i < size; i++)
		if (!g_ascii_iscntrl(block[i]) || block[i] == '\n')
			g_string_append_c(log, block[i]);
	if (echo)
		print_log("", log->str + start, "");
	if (log->len > LARGEST_LOG)
		g_string_erase(log, 0, LARGEST_LOG / 2);
	return size > 0;
}

static bool starts_a_crash(const char *line)
{
	static const char *const marks[] = {
		"BUG:", "Oops", "WARNING: CPU", "cut here", "general protection", "Kernel panic"
	};

	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
		if (strstr(line, marks[i]))
			return true;
	return false;
}

void console_print_cause(const GString *log)
{
	g_auto(GStrv) lines = g_strsplit(log->str, "\n", -1);
	const guint count = g_strv_length(lines);
	guint crash = 0;

	while (crash < count && !starts_a_crash(lines[crash]))
		crash++;

	const guint first = crash - MIN(crash, crash < count ? LINES_BEFORE : LINES_OTHERWISE);

	for (guint i = first; i < MIN(count, first + LINES_OF_A_CRASH); i++)
		if (*lines[i])
			print_log("guest: ", lines[i], "\n");
}
