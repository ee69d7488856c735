/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The helper that names a capture's frames from the files that this machine has now. */
#pragma once

#include "runtime/user/symbolize/requests.h"

/* `file` is the kernel's debug file, with O_PATH, or is negative for a program. Returns when no
 * more requests come. */
bool recorded_helper_serve(const struct file_job *job, int file, GError **error);
