/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns what the C tools say about embedded C into errors at the script's own lines. */
#pragma once

#include "translator/driver/compilation.h"

/* Reports each error in the tools' output. Returns whether there was any. */
bool report_c_errors(struct compilation *compilation, const char *output);
