/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * spile-run's dealings with the helper for one file: it starts the helper, serves its requests for
 * debug files, passes its remarks on to the user, and hands its answers to the caller.
 */
#pragma once

#include "runtime/user/sandbox/sandbox.h"
#include "runtime/user/symbolize/requests.h"

/* What all inquiries share, from any thread. Must be started before any other thread is, and before
 * the module is loaded. */
struct helpers *helpers_start(bool hides_warnings, GError **error);
void helpers_finish(struct helpers *helpers);

/* Prints each warning once. The arguments may hold any bytes. */
void helpers_warn(struct helpers *helpers, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* `loss` is what the file's frames go without. */
void helpers_warn_of_loss(struct helpers *helpers, const char *path, const char *loss,
			  const GError *cause);

struct helper_client {
	struct helpers *helpers;
	const char *path; /* must last */
	struct sandbox *helper; /* NULL once it has ended */
	uint32_t notices; /* how many remarks and requests the helper has made */
	int64_t failed_download_time; /* in microseconds, for debug files that no server had */
};

bool helper_client_start(struct helper_client *client, const struct file_job *job,
			 struct descriptors descriptors, GError **error);
void helper_client_stop(struct helper_client *client);

/* Both wait for the next answer, which must be of that kind. A failure ends the inquiry. */
GBytes *helper_client_await_bytes(struct helper_client *client, enum answer_kind kind,
				  size_t largest, struct wait_limits *limits, GError **error);
GVariant *helper_client_await(struct helper_client *client, enum answer_kind kind, const char *type,
			      struct wait_limits *limits, GError **error);

/* For how long a helper may sleep on the files of that user, in microseconds. */
int64_t longest_stall_for(uint32_t user);
