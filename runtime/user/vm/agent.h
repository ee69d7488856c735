/* SPDX-License-Identifier: GPL-2.0-or-later */
/* spile-run as the guest's init: runs the job, and relays its streams and status to the host. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether this process was started by init.sh, as the guest's init. */
bool agent_is_wanted(int argc, char **argv);
/*
 * Runs the job and relays for it. Returns only on failure: otherwise it waits for the host to end
 * the guest.
 */
bool agent_serve(GError **error);
