/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --check: whether this machine can be traced, and what to do if it cannot. */
#pragma once

#include <stdbool.h>

/* Prints a line for each thing that tracing needs. Returns whether all are there. */
bool check_machine(void);
