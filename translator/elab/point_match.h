/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Matches a probe point as written against the name of an alias, or a provider's form. */
#pragma once

#include "translator/syntax/tree.h"

/*
 * Matches the first `count` components of `written` against all of `name`. Returns `name` with the
 * written arguments in it, or NULL.
 */
struct probe_point *point_match(struct arena *arena, const struct probe_point *written,
				uint32_t count, const struct probe_point *name);

/* Whether point_match() would succeed. */
bool point_matches(const struct probe_point *written, uint32_t count,
		   const struct probe_point *name);

/* Returns a pattern for the first component of each name that `written` could match. */
const char *point_start_pattern(struct arena *arena, const struct probe_point *written);
/* Whether the name's first component matches such a pattern. It is a quick filter. */
bool point_may_start_with(const struct probe_point *name, const char *start);
/* Whether a component's name has a "*". A "*" in an argument does not count. */
bool point_has_wildcard(const struct probe_point *point);
/*
 * Whether the point ends in a suffix that it takes in SystemTap, where it stands on a function, and
 * that changes nothing here: `.call` after what is no inlined copy anyway, or `.maxactive(N)` after
 * a system call's return, which needs no slots.
 */
bool point_has_idle_suffix(const struct probe_point *point);
