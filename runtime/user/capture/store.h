/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the pieces of a capture go: the --record file, or under --keep-last a flight recorder. One
 * thread at a time may use a store. */
#pragma once

#include "lib/cli/run_options.h"
#include "runtime/user/capture/piece.h"

/* Checks that the file can be written, but leaves what it holds until the first piece comes, so
 * that a run that fails to start loses nothing. The options must outlast the store. */
struct capture_store *capture_store_open(const struct run_options *options, GError **error);
/* Removes the file if the store made it and no piece came. */
void capture_store_close(struct capture_store *store);

/* Takes over a reference to the piece. After the first failure, this discards every piece and keeps
 * returning false. */
bool capture_store_add(struct capture_store *store, struct capture_piece *piece);
/* Has a flight recorder write its file now. Does nothing for any other store. */
void capture_store_snapshot(struct capture_store *store);
/* After the last piece: completes the file, and gives the first failure if there was any. */
bool capture_store_finish(struct capture_store *store, GError **error);
