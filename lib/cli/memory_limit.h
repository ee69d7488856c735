/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The memory in which a script is built or a saved profile is converted. The limits on the sizes of
 * scripts and profiles grow with it.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define MEMORY_LIMIT_VARIABLE "SPILE_MEMORY_GB"
#define MEMORY_LIMIT_HINT "to allow more memory than 1 GB, set " MEMORY_LIMIT_VARIABLE

/* Fails if the variable is set to something invalid. The functions below then assume 1 GB. */
bool memory_limit_check(GError **error);
uint64_t memory_limit_bytes(void);
/* Scales a limit that was chosen for 1 GB. */
uint64_t memory_limit_scale(uint64_t usual);
