/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Completion of the values of the options that spile and spile-run share. */
#pragma once

#include "lib/cli/completion.h"

/* Offers nothing for any other option. */
void complete_run_option(struct completion *completion);
/* Offers the kernels that are installed or were fetched. */
void complete_release(struct completion *completion);
