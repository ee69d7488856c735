/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How Spile keeps a whole run in pprof's format. The process is the outermost frame. A frame's
 * mapping tells its kind. Each share of a sample, and each span, is a sample of pprof's with
 * labels.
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
/* The comment, in its place, of a capture that has only a part of its run. */
#define PPROF_MISSING "partial: some of the run is missing"

/* The comment for a profile that is not grouped by process: this, one digit for its enum
 * spile_grouping, a space and its name. */
#define PPROF_GROUPING "spile grouping "

/* The comment for a fact about the run: this, and then the fact. */
#define PPROF_FACT "spile fact "

/* The start of a mapping's file name, for each kind of location. The location's image
 * follows it. */
extern const char *const pprof_kind_marks[LOCATION_KINDS];

/* A sample may lack any label. It is a span if it has LABEL_SPAN. */
enum pprof_label {
	/* These have texts. */
	LABEL_SPAN,
	LABEL_THREAD_NAME,
	LABEL_ROLE, /* one of pprof_roles, for a span that is not whole */
	LABEL_WAIT, /* PPROF_IDLE or PPROF_HELD_UP, in a profile that has idle waits */
	/* These have numbers. */
	LABEL_START,
	LABEL_END,
	LABEL_PROCESS,
	LABEL_THREAD,
	LABEL_COUNT
};

#define PPROF_IDLE "idle"
#define PPROF_HELD_UP "held up"

extern const char *const pprof_roles[SPAN_ROLES];
extern const char *const pprof_labels[LABEL_COUNT];
