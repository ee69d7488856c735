/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How Spile keeps a whole run in pprof's format. The process is the outermost frame. A frame's
 * mapping tells its kind, and a span is a sample with labels.
 */
#pragma once

#include "runtime/user/report/formats.h"
#include "runtime/user/report/pprof.pb-c.h"

/* The comment that marks a profile as Spile's. Its version covers what this header describes. */
#define PPROF_MARK "spile profile, format "
#define PPROF_VERSION "1"
/* The comment of a run that failed. Saved files hold it, so unlike PARTIAL_TEXT it
 * cannot change. */
#define PPROF_PARTIAL "partial: an error ended the run early"

/* The start of a mapping's file name, for each kind of location. The location's image
 * follows it. */
extern const char *const pprof_kind_marks[LOCATION_KINDS];

/* The labels of a sample that is a span. LABEL_SPAN has a text, and the others have numbers. */
enum pprof_label {
	LABEL_SPAN,
	LABEL_START,
	LABEL_END,
	LABEL_PROCESS,
	LABEL_THREAD,
	LABEL_COUNT
};

extern const char *const pprof_labels[LABEL_COUNT];
