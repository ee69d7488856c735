/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A function's name without what changes from one run or build to the next. */
#pragma once

#include "runtime/user/report/profiles.h"

/* Gives the name with no address, process id, folder, line or compiler's suffix. To be freed. */
char *stable_name_of(const struct location *location);
