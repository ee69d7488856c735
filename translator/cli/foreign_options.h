/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options of SystemTap's that spile ignores, or refuses by name. */
#pragma once

#include "lib/cli/run_options.h"

extern const struct foreign_option foreign_options[];
