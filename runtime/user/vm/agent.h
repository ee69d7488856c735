/* SPDX-License-Identifier: GPL-2.0-or-later */
/* spile-run as the guest's init: runs the job, and relays its streams and status to the host. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool agent_is_wanted(int argc, char **argv);
/* Returns only on failure. The host ends the guest. */
bool agent_serve(GError **error);
