/* Hands standard input to a script's input.char and input.line probes. */
#pragma once

#include "runtime/user/loader.h"

struct input;

bool input_is_probed(const struct metadata *metadata);
/* NULL if the script has neither. */
struct input *input_start(const struct loaded_module *module, const struct metadata *metadata);
/* Puts the terminal back as it was. */
void input_finish(struct input *input);
