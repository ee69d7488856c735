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
struct inquiries *inquiries_start(bool hides_warnings, GError **error);
void inquiries_finish(struct inquiries *inquiries);

/* Prints each warning once. The arguments may hold any bytes. */
void inquiries_warn(struct inquiries *inquiries, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* `loss` is what the file's frames go without. */
void inquiries_warn_of_loss(struct inquiries *inquiries, const char *path, const char *loss,
			    const GError *cause);

struct inquiry {
	struct inquiries *inquiries;
	const char *path; /* must last */
	struct sandbox *helper; /* NULL once it has ended */
	uint32_t asides; /* how many remarks and requests the helper has made */
	int64_t vain_waiting; /* in microseconds, for debug files that no server had */
};

bool inquiry_begin(struct inquiry *inquiry, const struct file_job *job,
		   struct descriptors descriptors, GError **error);
void inquiry_end(struct inquiry *inquiry);

/* Both wait for the next answer, which must be of that kind. A failure ends the inquiry. */
GBytes *inquiry_await_bytes(struct inquiry *inquiry, enum answer_kind kind, size_t largest,
			    struct patience *patience, GError **error);
GVariant *inquiry_await(struct inquiry *inquiry, enum answer_kind kind, const char *type,
			struct patience *patience, GError **error);

/* For how long a helper may sleep on the files of that user, in microseconds. */
int64_t longest_stall_for(uint32_t user);
