/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Compiles a regular expression for the matcher in runtime/common/regex.h. Every pattern becomes an
 * NFA, as a program of steps, which can also find what its groups matched. A small one gets a DFA
 * table too, which only answers whether it matches, with one lookup for each byte.
 */
#pragma once

#include "lib/base/arena.h"
#include "runtime/common/regex.h"

struct regex {
	struct spile_regex tables;
	uint32_t set_count, state_count; /* the byte sets, and the DFA's states or 0 */
};

/*
 * Makes the NFA and, if it is small enough, the DFA. Returns NULL if the text is invalid or too
 * large.
 */
struct regex *regex_compile(struct arena *arena, const char *text, GError **error);
/* Makes only the NFA. It fails as regex_compile() does. */
struct regex *regex_compile_steps(struct arena *arena, const char *text, GError **error);

/* Adds the DFA, unless it would be too large. Returns the work done, in NFA steps looked at. */
uint64_t regex_add_table(struct arena *arena, struct regex *regex);
