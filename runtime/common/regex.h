/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Runs a regular expression that translator/regex/ has compiled, in time linear in the text.
 *
 * A pattern is a program of steps, which is an NFA, and usually also a DFA's table. The table says
 * whether the text matches, with one lookup for each byte. A group's place, and the answer for a
 * pattern whose table would be too large, come from running all the program's paths in step, as a
 * Pike VM does. The match is the leftmost and then the longest. Among equal matches, the groups are
 * those of the path that prefers earlier alternatives and longer repeats.
 */
#pragma once

#include "runtime/common/types.h"

enum spile_regex_operation {
	SPILE_REGEX_BYTE, /* takes a byte of the set `first` */
	SPILE_REGEX_FORK, /* goes to both the steps `first` and `second`, and prefers the first */
	SPILE_REGEX_JUMP, /* goes to the step `first` */
	SPILE_REGEX_OPEN, /* the group `first` starts here */
	SPILE_REGEX_CLOSE, /* the group `first` ends here */
	SPILE_REGEX_AT_START, /* ^ */
	SPILE_REGEX_AT_END, /* $ */
	SPILE_REGEX_ACCEPT,
};

struct spile_regex_step {
	uint16_t operation, first, second;
};

struct spile_byte_set {
	uint64_t bits[4];
};

enum spile_regex_verdict {
	SPILE_REGEX_DECIDED = 1, /* the rest of the text cannot change the answer */
	SPILE_REGEX_MATCHED = 2, /* the text matches if it ends here */
};

struct spile_regex {
	const struct spile_regex_step *steps;
	const struct spile_byte_set *sets;
	uint32_t step_count;
	uint32_t group_count; /* with group 0, the whole match */

	/* The table, which starts in state 0. `verdicts` is NULL if there is none. */
	const uint8_t *verdicts; /* by state */
	const uint8_t *classes; /* by byte; the pattern treats the bytes of one class alike */
	const uint16_t *transitions; /* by state and class */
	uint32_t class_count;
};

/* Offsets in the text. `to` is that of the byte after the span. */
struct spile_span {
	uint32_t from, to;
};

/* One path through the program: a thread of the Pike VM. */
struct spile_regex_path {
	uint32_t step; /* the next to take */
	uint32_t start; /* where in the text its match began */
	struct spile_span group; /* of the one group that is sought */
};

static inline bool spile_byte_set_has(const struct spile_byte_set *set, uint8_t byte)
{
	return set->bits[byte / 64] >> (byte % 64) & 1;
}

/* The bytes of scratch memory that the calls below need. */
static inline uint32_t spile_regex_scratch_size(const struct spile_regex *regex)
{
	return regex->step_count *
	       (uint32_t)(3 * sizeof(struct spile_regex_path) + sizeof(uint32_t));
}

/* `may_go_on` is told the steps taken for each byte. On false, the search ends with no match. */
struct spile_regex_pacer {
	bool (*may_go_on)(void *data, uint32_t steps);
	void *data;
};

/* Whether the pattern matches anywhere in the text. */
bool spile_regex_matches(const struct spile_regex *regex, const char *text, void *scratch);
/* Returns whether the pattern matches, and gives that group's span, which is empty if the group
 * took no part. `pacer` may be NULL. */
bool spile_regex_find(const struct spile_regex *regex, const char *text, uint32_t group,
		      void *scratch, const struct spile_regex_pacer *pacer,
		      struct spile_span *span);
