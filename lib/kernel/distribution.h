/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The former path, until runtime/user/symbolize/ uses the new one. */
#include "lib/distribution/distribution.h"
