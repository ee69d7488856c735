/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Completion of a kernel's name. */
#pragma once

#include "lib/cli/completion.h"

/* Offers the kernels that are installed or were fetched. */
void complete_release(struct completion *completion);
