/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a script's output goes: stdout, or the -o file. */
#pragma once

#include "lib/cli/run_options.h"
#include "runtime/common/writer.h"

#include <glib.h>

struct sink;

/* Opens the -o file, but leaves what it holds until sink_start(), so that a run that fails to start
 * loses nothing. */
struct sink *sink_open(const struct run_options *options, GError **error);
/* Does not flush. Removes the file if the sink made it and was never started. */
void sink_close(struct sink *sink);

bool sink_is_standard_output(const struct sink *sink);

/* For output that is not trusted: if it goes to a terminal, escapes what could drive that. */
void sink_guard_terminal(struct sink *sink);

/* Empties the -o file. */
void sink_start(struct sink *sink);
/* From any thread: the next output goes to a new -o file, or to the same name opened again. */
void sink_request_switch(void);

/* Returns the sink's buffer, flushed if it had no room for `size` bytes more. */
struct spile_writer *sink_make_room(struct sink *sink, size_t size);
void sink_write(struct sink *sink, const void *data, size_t size);
/* After the first failure, all output is discarded and this keeps giving that failure. */
bool sink_flush(struct sink *sink, GError **error);
