/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The flight recorder's memory: the latest pieces, within a length of time and a size.
 *
 * The age of a piece that has timed events is the time from its latest to the run's latest. Any
 * other piece ages from when it was added, until tracing stops: naming the last stacks can take
 * longer than the whole window, and must not push the run out of it.
 */
#pragma once

#include "runtime/user/capture/piece_list.h"

struct window *window_create(int64_t microseconds, uint64_t bytes);
void window_destroy(struct window *window);

/* Takes over a reference to the piece, and drops what is then too old or too much. */
void window_add(struct window *window, struct capture_piece *piece);
/* Whether the piece that marks the stop of tracing has come. */
bool window_has_stopped(const struct window *window);

/* Adds all that is kept to `capture`, as a stream from its SCRIPT on. Returns the microseconds
 * that it covers if the size made that less than was asked for, and otherwise -1. */
int64_t window_add_to(struct window *window, struct piece_list *capture);
