/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A script's text, and places in it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum source_origin {
	SOURCE_USER, /* the script, -e, -E or an argument */
	SOURCE_LIBRARY, /* found through -I */
	SOURCE_SPILE, /* Spile's own tapset, or code that the translator wrote */
};

struct source {
	const char *name;
	const char *text;
	uint32_t length;
	enum source_origin origin;
	uint32_t script_number; /* which script it was read for, if several examples run together */
};

/* A range of bytes. `source` is NULL where there is no place to point at. */
struct location {
	const struct source *source;
	uint32_t offset;
	uint32_t length;
	uint32_t line; /* from 1 */
};

static inline bool location_is_from(struct location at, enum source_origin origin)
{
	return at.source && at.source->origin == origin;
}

/* Returns the start of the location's line, in its source's text. */
const char *location_line_start(struct location at);
/* Returns the column, counted in characters and not bytes, from 1. */
uint32_t location_column(struct location at);
/* Returns "file:line:column", to be freed. */
char *location_describe(struct location at);

/*
 * Remembers the last column, so that describing many places in one long line does not count from
 * its start each time. Initialise it to zeros.
 */
struct location_cursor {
	struct location at;
	uint32_t column;
};

/* Does as location_describe(), and moves the cursor to `at`. */
char *location_describe_next(struct location_cursor *cursor, struct location at);
