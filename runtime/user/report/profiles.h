/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A run's profiles and spans, with every frame named: the one model that all reports are made from.
 *
 * A profile is a set of samples, each a call path and a weight. A call path is a list of locations.
 * A sample's weight is made of shares, one for each thread that owns a part of it. Texts,
 * locations, paths and owners are interned and shared by all profiles, so equal ones are one object
 * and are compared by address. Each is numbered in the order in which it first came.
 */
#pragma once

#include "lib/base/arena.h"
#include "runtime/common/intrinsics.h"

/* The profile in which each span weighs its microseconds. */
#define SPANS_PROFILE "spans"

/* What a partial report says, in its title or the like. */
#define PARTIAL_TEXT "partial: an error ended the run early"
#define MISSING_TEXT "partial: some of the run is missing"

/* The keys of a report's facts, beside those of the stream's RUN. A key may come many times. */
#define FACT_SCRIPT "script="
#define FACT_NARROWED "narrowed=" /* the part of the run that the report is about */
#define FACT_GAP "gap=" /* why the report may be incomplete */

enum {
	/* The most locations that a file may give a path. The reports' writers recurse that deep.
	 */
	DEEPEST_PATH = 10000
};

enum location_kind {
	LOCATION_PROGRAM,
	LOCATION_KERNEL,
	LOCATION_PROCESS, /* no frame, but the process's name at the root of a path */
	LOCATION_NOTE, /* no frame, but a label in brackets */
	LOCATION_PYTHON, /* its function ends with its file and line */
	LOCATION_KINDS
};

/* One frame or inlined call. The texts are as text_printable() gives them, and never NULL. */
struct location {
	const char *function, *image, *source;
	uint32_t line;
	enum location_kind kind;
	uint32_t number; /* in `locations` */
	uint32_t function_number; /* in `functions` */
};

typedef LIST(const struct location *) location_list;

/* The process comes first, and then the frames from the outermost in. */
struct call_path {
	location_list locations;
	uint32_t number; /* in `paths` */
};

/* A thread. Where it is not known, the ids are 0 and the name is "". */
struct owner {
	int32_t process, thread;
	const char *name;
	uint32_t number; /* in `owners` */
};

struct share {
	const struct sample *sample;
	const struct owner *owner;
	bool is_idle; /* the thread was waiting for work */
	int64_t weight;
	int64_t counted; /* the weight at the end of a live table's latest interval */
	int64_t recent; /* how much of that came within the interval */
	struct share *next; /* of the same sample */
};

struct sample {
	const struct call_path *path;
	struct share *shares;
	int64_t weight;
};

/* The state of a profile's live table. */
struct table_view {
	const char *heading; /* NULL until the first interval has ended */
	int64_t interval; /* the latest one's microseconds */
	const char *unshown_heading; /* of the latest update, if the last table has not come */
	int64_t elapsed; /* the microseconds of all the updates */
	uint32_t order; /* the column that the rows are sorted by */
	bool merges_lines; /* a Python function has one row, and not one for each line */
};

struct weight_source;

struct profile {
	const char *name, *unit;
	LIST(struct sample *) samples; /* one for each path */
	GHashTable *by_path;
	int64_t total, idle_total;
	const struct weight_source *source; /* if it was made from the rows of a timeline */
	enum spile_grouping grouping; /* of its tables and flame graphs */
	struct table_view view;
};

/* Spans that overlap would count their time twice, so one can be shown and others weighed. */
enum span_role {
	SPAN_WHOLE,
	SPAN_OUTLINE, /* it is on the timeline, and weighs nothing */
	SPAN_PART, /* it has its weight, and is on no timeline */
	SPAN_ROLES
};

struct span {
	const char *label;
	const struct call_path *path;
	const struct owner *owner;
	int64_t start, end; /* in nanoseconds */
	enum span_role role;
};

/* What is added to a profile. */
struct weight {
	const struct call_path *path;
	const struct owner *owner;
	int64_t amount;
	bool is_idle;
};

struct timeline_profiler;

struct profiles {
	struct arena *arena;
	LIST(struct profile *) all, views;
	/* A view of `span_array`, which leaves no old copies as it grows. */
	LIST(struct span) spans;
	GArray *span_array;
	bool is_partial; /* an error ended the run, or else `lacks_records` */
	bool lacks_records; /* they are from a capture of only a part of the run */
	bool is_snapshot; /* that capture is of a flight recorder that went on */
	bool is_replayed; /* from a capture, so no table is redrawn in place */
	const struct timeline_profiler *timed; /* the run's timed events, or NULL */
	string_list facts; /* about the run, each as "key=value" */
	uint64_t sample_count; /* in all profiles */
	location_list locations;
	location_list functions; /* the first location of each name and kind */
	LIST(const struct call_path *) paths;
	LIST(const struct owner *) owners;
	GHashTable *known_owners, *shares;
	GHashTable *texts, *known_locations, *known_functions, *known_paths, *paths_by_ids;
	GHashTable *by_name; /* of the profiles */
};

struct profiles *profiles_create(void);
void profiles_destroy(struct profiles *profiles);
/* About how many bytes of memory the profiles take. */
uint64_t profiles_size(const struct profiles *profiles);

/* These intern what they are given, with its texts made printable. A text may be NULL. */
const char *profiles_text(struct profiles *profiles, const char *text);
const struct location *profiles_location(struct profiles *profiles, struct location location);
/* As profiles_location(), but quicker, for texts that profiles_text() gave. */
const struct location *profiles_location_of_kept_texts(struct profiles *profiles,
						       struct location location);
const struct call_path *profiles_path(struct profiles *profiles, const GPtrArray *locations);
const struct owner *profiles_owner(struct profiles *profiles, struct owner owner);
/* Adds the profile if there is none of that name. */
struct profile *profiles_find(struct profiles *profiles, const char *name);
/* Makes an empty profile like that one, which no report lists. */
struct profile *profiles_make_view(struct profiles *profiles, const struct profile *profile);

/* A fact that the profiles have already is left out. */
void profiles_add_fact(struct profiles *profiles, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* An amount below 1 is left out. */
void profile_add(struct profiles *profiles, struct profile *profile, const struct weight *weight);
/* Keeps the span and, unless it is an outline, adds its microseconds to SPANS_PROFILE. */
void profiles_add_span(struct profiles *profiles, struct span span);

static inline const char *profiles_partial_text(const struct profiles *profiles)
{
	return profiles->lacks_records ? MISSING_TEXT : PARTIAL_TEXT;
}

/* Ends a report's title. */
static inline const char *profiles_title_note(const struct profiles *profiles)
{
	if (!profiles->is_partial)
		return "";
	return profiles->lacks_records ? " (" MISSING_TEXT ")" : " (" PARTIAL_TEXT ")";
}

static inline int64_t span_weight(const struct span *span)
{
	return span->role == SPAN_OUTLINE ? 0 : (span->end - span->start) / 1000;
}
