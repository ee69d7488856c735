/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Types from C headers, for @cast. */
#pragma once

#include "translator/driver/compilation.h"

/*
 * Compiles the headers that `name` lists, such as "<sys/time.h>" or "kernel<linux/a.h><linux/b.h>".
 * Returns an object file that has their debuginfo.
 */
struct binary *compile_headers(struct compilation *compilation, const char *name, GError **error);
