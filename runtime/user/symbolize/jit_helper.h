/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The helper's side of TASK_READ_PERF_MAP and TASK_READ_JITDUMP: see requests.h. */
#pragma once

#include "runtime/user/symbolize/requests.h"

/* Confines this process, and answers requests until there are no more. `file` is the one that the
 * module holds, or negative if a perf map is to be looked for by its path. */
bool jit_helper_serve(int channel, const struct file_job *job, int file, GError **error);
