/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The thread that drains the rings into the stream, so that the main thread is free to run the
 * handlers that can sleep, which may wait for room in a ring.
 *
 * An event is handed to the consumer where it lies in its ring, unless the script takes user
 * stacks. Naming one of those can wait for a helper, and the stream must wait too, to stay in
 * order. The rings do not wait: the thread goes on emptying them into a backlog, so every event is
 * copied out.
 */
#pragma once

#include "runtime/user/session/loader.h"
#include "runtime/user/stream/stream.h"
#include "runtime/user/symbolize/symbolizer.h"

/* Until the reader has finished, no other thread may use the symbolizer or the consumer. */
struct reader *reader_start(struct loaded_module *module, const struct metadata *metadata,
			    struct symbolizer *symbolizer, const struct stream_consumer *consumer);
/* Waits for the last record, so the module must have been told to end. Frees the reader. Fails if a
 * ring held something that is no record, or could not be mapped. */
bool reader_finish(struct reader *reader, GError **error);

/* An eventfd that becomes readable when the run should end: the script has asked for that, or the
 * consumer has failed. */
int reader_stop_event(const struct reader *reader);
/* Waits until the consumer has flushed what the begin probes printed. */
void reader_wait_for_begin_output(struct reader *reader);
/* Keeps the consumer from being flushed, though not for long, since a begin probe may be waiting
 * for room. */
void reader_hold(struct reader *reader, bool is_held);
