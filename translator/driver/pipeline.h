/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The passes, in order. */
#pragma once

#include "translator/cli/options.h"

/* Pass 5 does not return. On false, `error` is set unless the cause has been printed already. */
bool run_pipeline(const struct options *options, GError **error);
