/* Whether this process may load a module into the running kernel. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* On failure, one line names the cause and the fix. */
bool running_kernel_accepts_module(bool module_is_signed, GError **error);
