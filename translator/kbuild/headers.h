/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Types from C headers, for @cast. */
#pragma once

#include "translator/driver/compilation.h"

/* `name` is such as "<sys/time.h>" or "kernel<linux/a.h><linux/b.h>". Gives an object file with
 * their debuginfo. */
struct binary *compile_headers(struct compilation *compilation, const char *name, GError **error);
