/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The helper process that opens and parses one file of a traced process. See requests.h. */
#pragma once

#include "runtime/user/sandbox/spawner.h"

extern const struct helper_role file_helper_role;
