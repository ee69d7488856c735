/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The stream's RUN records, for the running kernel. */
#pragma once

#include "lib/cli/run_options.h"
#include "runtime/user/stream/stream.h"

#include <sys/types.h>

/* `target` is 0 for a run that has none. */
void run_facts_send(const struct run_options *options, pid_t target,
		    const struct stream_consumer *consumer);
void run_facts_send_length(int64_t microseconds, const struct stream_consumer *consumer);
