/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One run in a QEMU guest, as seen from the host. */
#pragma once

#include "runtime/user/cli/job.h"

/* On false, `error` is set unless the cause has been printed already. */
bool trace_in_guest(const struct job *job, GError **error);
