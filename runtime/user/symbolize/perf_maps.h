/* The names that JIT compilers give their code, in /tmp/perf-PID.map. */
#pragma once

#include "runtime/common/stack.h"

struct perf_maps *perf_maps_create(void);
void perf_maps_destroy(struct perf_maps *maps);

/* The texts last until the next call. */
void perf_maps_name(struct perf_maps *maps, int32_t pid, uint64_t address,
		    struct spile_frame_name *name);
