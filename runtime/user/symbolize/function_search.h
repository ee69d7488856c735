/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the functions of process.defining() in one file. Only a confined helper may call this. */
#pragma once

#include "runtime/common/function_search.h"

#include <glib.h>

/*
 * Returns an array of struct spile_found_function, which is empty for a file that is no program. It
 * stops at one more than SPILE_MOST_FOUND_FUNCTIONS. A search finds a function once, however many
 * of its names match.
 */
GArray *function_search_run(const char *path, int file,
			    const struct spile_function_search *searches, uint32_t count);
