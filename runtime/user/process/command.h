/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The -c command. Its process is made first, so that target() is known, and held until released. */
#pragma once

#include "lib/base/arena.h"
#include "lib/cli/run_options.h"

#include <sys/types.h>

struct command_line {
	const char *program; /* already found, so that a trace shows one execve */
	string_list argv; /* ends with NULL */
};

/* Splits the command of -c or --exec into words, and finds its program. */
struct command_line *command_line_resolve(struct arena *arena, const struct run_options *options,
					  GError **error);

struct command {
	pid_t pid; /* 0 when there is none */
	int gate; /* a pipe, from which the held process waits for a byte */
	int exit_event; /* readable once the process has ended */
};

#define COMMAND_NONE ((struct command){ .gate = -1, .exit_event = -1 })

/* Forks the process, which waits before its exec. Must come before any thread is started. */
bool command_start_held(struct command *command, const struct command_line *line, GError **error);
void command_release(struct command *command);
/* Ends the process if it is still there. Returns its wait status, or 0 if it had to be ended. */
int command_finish(struct command *command);
/* Prints the warning for a command that ended with that wait status. */
void command_warn_of_failure(int status);
