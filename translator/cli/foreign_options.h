/* SPDX-License-Identifier: GPL-2.0-or-later */
/* SystemTap's options that spile accepts and ignores, or refuses by name. */
#pragma once

#include "lib/cli/run_options.h"

extern const struct foreign_option foreign_options[];
