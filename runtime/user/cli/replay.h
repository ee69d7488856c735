/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Presents a capture as its run was presented live, and says what the capture lacks. */
#pragma once

#include "lib/cli/run_options.h"
#include "runtime/user/stream/stream.h"

/* Of the options, this uses -o, -w and --report. `path` names the capture in messages. */
struct replay *replay_create(const struct run_options *options, const char *path, GError **error);
struct stream_consumer replay_consumer(struct replay *replay);

/* Reads the capture into `first`, which is that consumer or a filter before it, and frees the
 * replay. Also fails if the recorded run did, and then may leave `error` unset. */
bool replay_present(struct replay *replay, GBytes *capture, const struct stream_consumer *first,
		    GError **error);
