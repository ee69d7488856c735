/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of Chrome's trace events, for trace_events.c and thread_states.c. */
#pragma once

#include "runtime/user/report/profiles.h"

#include <stdio.h>

struct trace_writer {
	FILE *out;
	uint64_t event_count;
	GHashTable *named_processes; /* a set of ids */
};

/* The caller adds any more members, and the closing brace. */
void trace_open_event(struct trace_writer *trace, char phase, const char *name, int32_t process,
		      int32_t thread);
/* Adds a member that has the nanoseconds as microseconds. */
void trace_write_time(const struct trace_writer *trace, const char *key, int64_t nanoseconds);
/* Writes the member "stack", with no comma before it. */
void trace_write_stack(const struct trace_writer *trace, const struct call_path *path);
/* A process keeps the first name that it is given. */
void trace_name_process(struct trace_writer *trace, int32_t process, const char *name);
void trace_name_thread(struct trace_writer *trace, int32_t process, int32_t thread,
		       const char *name);

void write_thread_states(struct trace_writer *trace, const struct timeline_profiler *profiler);
