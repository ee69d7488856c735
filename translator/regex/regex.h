/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Compiles a regular expression for runtime/common/regex.h. */
#pragma once

#include "lib/base/arena.h"
#include "runtime/common/regex.h"

struct regex {
	struct spile_regex tables;
	uint32_t set_count, state_count;
};

/* Returns NULL if the text is invalid, or too large. */
struct regex *regex_compile(struct arena *arena, const char *text, GError **error);
/* The same, with no deterministic table. */
struct regex *regex_compile_steps(struct arena *arena, const char *text, GError **error);

/* Adds that table, unless it would be too large. Returns how many steps it looked at. */
uint64_t regex_add_table(struct arena *arena, struct regex *regex);
