/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commands that a script starts with system(). They run beside the trace. */
#pragma once

struct system_commands;

struct system_commands *system_commands_create(void);
/* Gives the commands that are still running a few seconds, so that their output is not lost, and
 * frees the set.
 */
void system_commands_finish(struct system_commands *system_commands);

/* Starts the command in a shell. If too many are running, waits a little for one to end, and
 * otherwise prints why it is not run. */
void system_commands_run(struct system_commands *system_commands, const char *command);
