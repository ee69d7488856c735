/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * spile-run's side of the protocol in requests.h. spile-run is root, and a traced process chooses
 * its own files, so each file is opened and parsed by a confined helper process. A client starts
 * one helper, serves its requests for debug files, passes its notices on to the user, and hands its
 * answers to the caller. If the helper stalls or dies, only that file's frames lose their names.
 */
#pragma once

#include "runtime/user/symbolize/jvm.h"
#include "runtime/user/symbolize/requests.h"

/* Makes what all clients share, which any thread may use. This forks the spawners, so it must come
 * before any other thread is started, and before the module is loaded. */
struct helpers *helpers_start(bool hides_warnings, bool has_target, GError **error);
void helpers_finish(struct helpers *helpers);

/* As jvm_ask_for_map(), which only a run that has a target may do. */
enum jvm_answer helpers_ask_jvm(struct helpers *helpers, int32_t pid, struct wait_hook wait_hook,
				GError **error);

/* Prints each warning once. The arguments may hold any bytes. */
void helpers_warn(struct helpers *helpers, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* `loss` is what the file's frames go without. */
void helpers_warn_of_loss(struct helpers *helpers, const char *path, const char *loss,
			  const GError *cause);

struct helper_client {
	struct helpers *helpers;
	const char *path; /* of the file, for warnings; it must outlast the client */
	struct sandbox *helper; /* NULL while there is none */
	uint32_t notices; /* how many notices and requests the helper has made */
	int64_t failed_download_time; /* in microseconds, for debug files that no server had */
};

/* Starts a helper, and sends it the job. `helpers` and `path` must be set. */
bool helper_client_start(struct helper_client *client, const struct file_job *job,
			 struct descriptors descriptors, GError **error);
void helper_client_stop(struct helper_client *client);

/* Both wait for the next answer, which must be of that kind. A failure stops the helper. */
GBytes *helper_client_await_bytes(struct helper_client *client, enum answer_kind kind,
				  size_t largest, struct wait_limits *limits, GError **error);
GVariant *helper_client_await(struct helper_client *client, enum answer_kind kind, const char *type,
			      struct wait_limits *limits, GError **error);

/* For how long a helper may sleep on the files of that user, in microseconds. */
int64_t longest_stall_for(uint32_t user);
