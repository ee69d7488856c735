/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which of a binary's functions a name in a probe point means, in C, C++, Rust or Go.
 *
 * A pattern can be read in two ways. As a wildcard it is compared with names as text. As a name of
 * its language it is parsed, and may leave things out. A search starts with the strictest reading,
 * and widens it only while nothing has matched:
 *
 *	do
 *		offer name_pattern_rows() and the symbols to name_pattern_match_...()
 *	while (nothing was found && name_pattern_widen(pattern));
 *
 * The first reading includes the wildcard, unless a * or a [ is part of the name itself, as in
 * "put(char*)" or "main.(*T).Get". Then the wildcard is the last reading of all.
 */
#pragma once

#include "lib/dwarf/dwarf_index.h"

struct name_pattern;

/* The binary must be open, and with `uses_dwarf` it must have DWARF. */
struct name_pattern *name_pattern_create(struct binary *binary, const char *text, bool uses_dwarf);
void name_pattern_destroy(struct name_pattern *pattern);

typedef struct name_pattern name_pattern;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(name_pattern, name_pattern_destroy)

/* The rows of the DWARF's index among which all that can match lie. */
struct index_rows name_pattern_rows(const struct name_pattern *pattern);

/*
 * These return the name by which a script is to know a function that matches, and otherwise NULL.
 * The row is a function's or an inlined copy's, and the symbol has no suffix such as ".isra.0".
 */
const char *name_pattern_match_row(struct name_pattern *pattern, const struct index_row *row);
const char *name_pattern_match_symbol(struct name_pattern *pattern, const char *symbol);

/* Moves on to the next reading. Returns false if no other can match. */
bool name_pattern_widen(struct name_pattern *pattern);

/* After a search that found something: a warning that it may not be what was meant, or NULL. */
const char *name_pattern_warning(const struct name_pattern *pattern);
/* After one that found nothing: the functions with the same last word, as a hint, or NULL. */
const char *name_pattern_hint(const struct name_pattern *pattern);

/*
 * Whether the text names one function, which has this die_id(). With no others to choose among, it
 * may leave out all that it ever can.
 */
bool name_means_function(struct binary *binary, const char *text, uint64_t die);

/* Whether the text is meant to match functions of many names, and not just one that has a *. */
bool name_has_wildcards(const char *text);
