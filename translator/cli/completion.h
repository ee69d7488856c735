/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Completion of the values of spile's own options. lib/cli/completion.h has the model. */
#pragma once

#include "lib/cli/completion.h"

/* The `offer` of spile's struct completer. */
void complete_spile_value(struct completion *completion);
/* Completes the last probe point in `points`, which is the end of the value that is being typed. */
void complete_probe_point(struct completion *completion, const char *points);
