/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Raises those semaphores of USDT marks that are not left to the kernel. */
#pragma once

#include "runtime/kernel/script.h"

/*
 * Call this once the group's breakpoints are in. Returns 0 or a negative errno. A semaphore that
 * cannot be raised in some process is noted among its probe's losses.
 */
int spile_semaphores_raise(const struct spile_probe_group *group);
/* Call this once the breakpoints are out, whether or not the first was called. */
void spile_semaphores_lower(void);
