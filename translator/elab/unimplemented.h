/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What SystemTap has and Spile does not yet, so that a script that uses it is told just that. */
#pragma once

#include <stdbool.h>

/* `name` has its dots, and no arguments. */
bool point_is_unbuilt(const char *name);
bool function_is_unbuilt(const char *name);
