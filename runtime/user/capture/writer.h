/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The consumer of the stream that saves it, and passes each record on to another consumer.
 *
 * The source's thread only packs records. A thread of the writer's own compresses the pieces and
 * hands them to the store, so a slow disk holds the source up only once several are waiting. That
 * thread also ends a piece that has been open for a while, since a quiet source makes no calls.
 */
#pragma once

#include "runtime/user/capture/store.h"

/* Eventfds, or -1. */
struct capture_events {
	int failure; /* the writer adds to this one when the store fails, which should end the run
		      */
	int snapshot; /* the writer has a flight recorder write its file when this one is added to
		       */
};

/* The store must outlast the writer. */
struct capture_writer *capture_writer_create(struct capture_store *store,
					     struct capture_events events);
struct stream_consumer capture_writer_consumer(struct capture_writer *writer,
					       struct stream_consumer next);

/* These two do nothing with NULL. Until the start, nothing reaches the store. */
void capture_writer_start(struct capture_writer *writer);
/* Tracing has stopped, so what is still to come is as new as anything, however long it takes. */
void capture_writer_mark_stop(struct capture_writer *writer);

/* Saves what is left and then the outcome, which is as struct capture_outcome has it. Finishes the
 * store, and frees the writer. */
bool capture_writer_finish(struct capture_writer *writer, int32_t command_status,
			   const char *failure, GError **error);
