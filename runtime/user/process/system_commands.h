/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commands that a script starts with system(). They run beside the trace. */
#pragma once

struct helpers;

struct helpers *helpers_create(void);
/* Gives those that are still running a little time, so that their output is not lost, and frees it.
 */
void helpers_finish(struct helpers *helpers);

void helpers_start(struct helpers *helpers, const char *command);
