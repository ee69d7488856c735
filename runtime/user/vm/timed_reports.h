/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A guest sends its results as a saved profile, which has no timeline. For the reports that show
 * one, it also sends a capture. The host makes them from that, and so never trusts a page of the
 * guest's.
 */
#pragma once

#include "runtime/user/cli/job.h"

bool timed_reports_are_wanted(const struct job *job);
/* Keeps the next part of the capture, up to a limit. */
void timed_reports_gather(GString *capture, const char *bytes, size_t size);
/* Writes those reports again. Past the limit or on a failure, the ones from the saved profile stay.
 */
bool timed_reports_write(const struct job *job, const GString *capture, GError **error);
