/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The thread that drains the rings, so that the main one is free to run sleepable handlers. */
#pragma once

#include "runtime/user/session/loader.h"
#include "runtime/user/output/render.h"

struct reader;

struct reader *reader_start(struct loaded_module *module, struct renderer *renderer);
/* Waits for the last record: the module must have been told to end. Frees the reader. */
bool reader_finish(struct reader *reader, GError **error);

/* Becomes readable when the run should end: the script asked, or the output cannot be written. */
int reader_stop_event(const struct reader *reader);
/* Waits until what the begin probes printed has been written out. */
void reader_wait_for_begin_output(struct reader *reader);
/* Keeps output back, though not for long, since a begin probe may be waiting for room. */
void reader_hold(struct reader *reader, bool is_held);
