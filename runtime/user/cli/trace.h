/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One run in the running kernel, from loading the module to removing it. */
#pragma once

#include "runtime/user/process/background.h"

/* On false, `error` is set unless the cause has been printed already. */
bool trace_running_kernel(const struct job *job, struct background *background, GError **error);
