/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commands that a script starts with system(). They run beside the trace. */
#pragma once

struct system_commands;

struct system_commands *system_commands_create(void);
/* Gives those that are still running a little time, so that their output is not lost, and frees it.
 */
void system_commands_finish(struct system_commands *system_commands);

void system_commands_run(struct system_commands *system_commands, const char *command);
