/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether this process may load a module into the running kernel. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define RUNNING_OR_GUEST ", or use --vm to trace a guest instead"

/* Whether this user may load such a module. On failure, one line names the cause and the fix. */
bool running_kernel_accepts_module(bool module_is_signed, GError **error);
/* Whether root could load a signed module, whoever is asking. */
bool running_kernel_takes_modules(GError **error);

/* NULL if the kernel takes unsigned modules, and otherwise a clause that says what refuses them. */
const char *running_kernel_signature_rule(void);
