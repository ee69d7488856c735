/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What freestanding code needs from the kernel, or from a test that stands in for it. */
#pragma once

#ifdef __KERNEL__
#include <linux/cache.h>

#define SPILE_READ_MOSTLY __read_mostly
#else
#define SPILE_READ_MOSTLY
#endif
