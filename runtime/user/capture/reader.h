/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A capture as a source of the stream. */
#pragma once

#include "runtime/user/stream/stream.h"

#include <glib.h>
#include <stdbool.h>

/* Whether a file that starts with these bytes is meant to be a capture, of any version. */
bool capture_is_one(GBytes *file);

/*
 * Sends the capture's records to the consumer, up to an END or a CUT. Fails if the file is no
 * capture or is damaged, and as soon as the consumer refuses a record. The error's text reads on
 * from the file's name.
 */
bool capture_read(GBytes *file, const struct stream_consumer *consumer, GError **error);

/* What came of a run beyond its stream. A capture that does not say leaves zeros. */
struct capture_outcome {
	int32_t command_status; /* the wait status of a -c command that failed */
	bool is_snapshot; /* of a run that went on, so END counts nothing */
	char *failure; /* the error that spile-run gave, as hostile bytes. The caller frees it */
};

/* As capture_read(), and fills `outcome` whatever the result. */
bool capture_read_with_outcome(GBytes *file, const struct stream_consumer *consumer,
			       struct capture_outcome *outcome, GError **error);
