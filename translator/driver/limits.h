/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The limits that -D changes. They reach the module as data, so the runtime is not rebuilt. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* limits.c gives each limit's name for -D, its default and its range. */
enum limit {
	LIMIT_STRING_LENGTH,
	LIMIT_ACTIONS,
	LIMIT_SLEEPABLE_ACTIONS,
	LIMIT_NESTING,
	LIMIT_ENTRIES,
	LIMIT_GROWTH_KILOBYTES,
	LIMIT_ERRORS,
	LIMIT_SKIPPED,
	LIMIT_LOCK_TRIES,
	LIMIT_LOCK_DELAY,
	LIMIT_OVERLOAD_THRESHOLD,
	LIMIT_OVERLOAD_INTERVAL,
	LIMIT_NO_OVERLOAD,
	LIMIT_RETURN_SLOTS,
	LIMIT_PROCFS_SIZE,
	LIMIT_FRAMES,
	LIMIT_STACK_KILOBYTES,
	LIMIT_BAR_WIDTH,
	LIMIT_HISTOGRAM_MARGIN,
	LIMIT_COUNT,
};

struct limits {
	int64_t values[LIMIT_COUNT];
	bool given[LIMIT_COUNT]; /* whether the command line set it */
};

/* Sets every limit to its default. */
void limits_init(struct limits *limits);
/* Applies one -D, which is NAME or NAME=VALUE. A name that is no limit is accepted and ignored. */
bool limits_define(struct limits *limits, const char *definition, GError **error);
/* Lifts the limits on statements, lock waits and overload, for --suppress-time-limits. */
void limits_lift_for_time(struct limits *limits);

/* Appends a #define for each limit that embedded C may name and that -D did not give. */
void limits_append_defaults(const struct limits *limits, GString *out);

/* The most bytes that a script's string holds, without its NUL. */
static inline uint32_t limits_string_room(const struct limits *limits)
{
	return (uint32_t)limits->values[LIMIT_STRING_LENGTH] - 1;
}
