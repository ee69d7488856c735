/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hands standard input to a script's input.char, input.line and input.key probes. */
#pragma once

#include "runtime/user/cli/job.h"

struct input;

bool input_is_probed(const struct job *job);
/* Unbuffers it if the script takes single bytes. */
void input_prepare_terminal(const struct job *job);
/* NULL if the script takes no input. */
struct input *input_start(const char *module_name, const struct job *job);
/* Puts the terminal back as it was. */
void input_finish(struct input *input);
