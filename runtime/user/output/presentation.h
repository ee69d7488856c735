/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The consumer of the stream that shows a run to its user: the script's output, its warnings and
 * errors, the reports, and the summary at the end. It knows nothing of the stream's source. */
#pragma once

#include "runtime/user/output/sink.h"
#include "runtime/user/stream/stream.h"

/* What becomes of the commands that the script gave to system(). */
enum command_policy {
	COMMANDS_IGNORED,
	COMMANDS_RUN, /* only for a script that the user has just asked to run */
};

/* Of the options, this uses -w and --report. They and the sink must outlast the presentation. The
 * sink is started when the stream begins. */
struct presentation *presentation_create(const struct run_options *options, struct sink *sink,
					 enum command_policy commands);
struct stream_consumer presentation_consumer(struct presentation *presentation);
/* What the reports will be made from. It lasts until presentation_finish(). */
struct profiles *presentation_profiles(const struct presentation *presentation);

/*
 * Once the source has sent its last record: writes the reports, gives the commands a little time to
 * end, prints the summary, and frees the presentation. Fails if the output or a report could not be
 * written, or if the stream was not valid and whole. Also fails if the script had errors, but then
 * leaves `error` unset, since they have been printed.
 */
bool presentation_finish(struct presentation *presentation, GError **error);
