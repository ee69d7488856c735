/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --keep-last: a window of pieces in memory, which replaces the capture's file on demand. */
#pragma once

#include "lib/cli/run_options.h"
#include "runtime/user/capture/piece.h"

/* Fails if the file could not be replaced. The options must outlast the recorder. */
struct flight_recorder *flight_recorder_create(const struct run_options *options, GError **error);
void flight_recorder_destroy(struct flight_recorder *recorder);

/* Takes over a reference to the piece. */
void flight_recorder_add(struct flight_recorder *recorder, struct capture_piece *piece);
/* Has another thread write what is kept now, with an END of its own, and say how that went. */
void flight_recorder_snapshot(struct flight_recorder *recorder);
/* Writes what is kept at the end of the run, unless no piece ever came. */
bool flight_recorder_finish(struct flight_recorder *recorder, GError **error);
