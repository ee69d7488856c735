/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The names that SystemTap has and Spile does not yet, so that a script that uses one is told just
 * that.
 */
#pragma once

#include <stdbool.h>

/* `name` is a probe point's components, joined by dots and without their arguments. */
bool point_is_unimplemented(const char *name);
/*
 * Whether the point is one more of those: of another language or runtime, or a form in which
 * SystemTap lists addresses. Spile's first release did not know of them.
 */
bool point_is_foreign(const char *name);
bool function_is_unimplemented(const char *name);
