/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How Spile keeps a whole run in pprof's format. The process is the outermost frame. A frame's
 * mapping tells its sort, and a span is a sample with labels.
 */
#pragma once

#include "runtime/user/report/formats.h"
#include "runtime/user/report/pprof.pb-c.h"

/* A comment. The version covers what this file describes. */
#define PPROF_MARK "spile profile, format "
#define PPROF_VERSION "1"
/* Another, which a run that failed has. Saved files hold it, so it cannot change as a title can. */
#define PPROF_PARTIAL "partial: an error ended the run early"

/* The start of a mapping's file, by enum frame_sort. The frame's own image follows it. */
extern const char *const pprof_kind_marks[LOCATION_KINDS];

enum pprof_label {
	LABEL_SPAN,
	LABEL_START,
	LABEL_END,
	LABEL_PROCESS,
	LABEL_THREAD,
	LABEL_COUNT
};

extern const char *const pprof_labels[LABEL_COUNT];
