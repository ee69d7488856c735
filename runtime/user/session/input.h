/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hands standard input to a script's input.char, input.line and input.key probes. */
#pragma once

#include "runtime/user/cli/job.h"

struct input;

/* Whether the script has a probe that standard input will be passed to. */
bool input_is_probed(const struct job *job);
/* Unbuffers the terminal if the script takes single bytes. */
void input_prepare_terminal(const struct job *job);
/* Starts a thread that writes the input to those probes' procfs files. Gives NULL if the script
 * takes no input. */
struct input *input_start(const char *module_name, const struct job *job);
/* Ends the thread, and puts the terminal back as it was. `input` may be NULL. */
void input_finish(struct input *input);
