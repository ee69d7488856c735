/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names that a JIT compiler gives its code, in /tmp/perf-PID.map. For a confined helper. */
#pragma once

#include "runtime/common/stack.h"

#include <glib.h>
#include <sys/types.h>

/* The map is believed only if `owner` or root owns it. The result is never freed, and lasts as long
 * as the helper. */
struct perf_map *perf_map_create(int32_t pid, uid_t owner);
/* Reads what has been added to the map, and returns how many bytes have been read in all. `problem`
 * says, once, why the map or its rest is ignored.
 */
uint64_t perf_map_update(struct perf_map *map, GError **problem);
/* Fills in the function, which lasts until more is read, with its offset and size. */
void perf_map_name(const struct perf_map *map, uint64_t address, struct spile_frame_name *name);
