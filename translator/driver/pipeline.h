/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs the passes that the options ask for. pipeline.c explains their order. */
#pragma once

#include "translator/cli/options.h"

/* Pass 5 does not return. On false, `error` is set unless the cause has been printed already. */
bool run_pipeline(const struct options *options, GError **error);
