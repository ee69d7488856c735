// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/process/terminal.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

/* A variable that holds the rows, the columns, and 1 if the terminal has keys, with
 * spaces between. */
#define HOST_TERMINAL "SPILE_HOST_TERMINAL"

enum {
	USUAL_ROWS = 24,
	USUAL_COLUMNS = 80
};

static struct termios original;
static bool is_changed;

static bool is_ours(int descriptor)
{
	return tcgetpgrp(descriptor) == getpgrp();
}

/* In a guest, only the spile-run that init started writes to the host's terminal. Another one
 * inherits the variable, but must not believe it. */
static char *host_terminal(void)
{
	return getppid() == 1 ? getenv(HOST_TERMINAL) : NULL;
}

bool terminal_measure(struct terminal_size *size)
{
	char *host = host_terminal();
	struct winsize window;

	if (host) {
		size->rows = (uint32_t)strtoul(host, &host, 10);
		size->columns = (uint32_t)strtoul(host, NULL, 10);
		return true;
	}
	if (!is_ours(STDOUT_FILENO) || !g_strcmp0(getenv("TERM"), "dumb") ||
	    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window))
		return false;
	*size = (struct terminal_size){ window.ws_row ?: USUAL_ROWS,
					window.ws_col ?: USUAL_COLUMNS };
	return true;
}

bool terminal_has_keys(void)
{
	const char *host = host_terminal();

	return host ? g_str_has_suffix(host, " 1") :
		      terminal_measure(&(struct terminal_size){ 0 }) && is_ours(STDIN_FILENO);
}

char **terminal_pass_to_guest(char **environment)
{
	struct terminal_size size;

	if (!terminal_measure(&size))
		return environment;

	g_autofree char *text =
		g_strdup_printf("%u %u %d", size.rows, size.columns, terminal_has_keys());

	return g_environ_setenv(environment, HOST_TERMINAL, text, TRUE);
}

void terminal_unbuffer(void)
{
	if (is_changed || !is_ours(STDIN_FILENO) || tcgetattr(STDIN_FILENO, &original))
		return;

	struct termios changed = original;

	changed.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
	changed.c_cc[VMIN] = 1;
	changed.c_cc[VTIME] = 0;
	is_changed = !tcsetattr(STDIN_FILENO, TCSANOW, &changed);
}

void terminal_restore(void)
{
	if (is_changed)
		tcsetattr(STDIN_FILENO, TCSANOW, &original);
	is_changed = false;
}
