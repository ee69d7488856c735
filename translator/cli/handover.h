/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pass 5: this process becomes spile-run. */
#pragma once

#include "translator/driver/compilation.h"

/* Refuses, before a module is built, a run that could not take place. */
bool handover_check(const struct compilation *compilation, GError **error);
/* Executes spile-run with the module. Returns only on failure. */
bool handover(const struct compilation *compilation, GBytes *module, GError **error);
