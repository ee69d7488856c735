/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names that a JIT compiler gives its code, in /tmp/perf-PID.map. For a confined helper. */
#pragma once

#include "runtime/user/symbolize/code_history.h"

#include <glib.h>

/* The descriptor stays the caller's. */
struct perf_map *perf_map_create(int descriptor);
void perf_map_destroy(struct perf_map *map);
/* Reads what has been added to the map, and returns a number that grows whenever anything has. */
uint64_t perf_map_update(struct perf_map *map, GError **problem);
/* `size` is what the map's size was at the moment in question. The functions last until more is
 * read. */
struct code_finding perf_map_find(const struct perf_map *map, uint64_t address, uint64_t size);
