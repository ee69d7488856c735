/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The heaviest parts of a profile, for a terminal or as JSON. */
#pragma once

#include "runtime/user/report/profiles.h"

#include <stdio.h>

struct function_weight {
	const struct location *location;
	int64_t self, total;
	const struct sample *last; /* counted, so that a recursive function counts once */
};

/* The idle part of a sample, or the rest of it. */
struct stack_weight {
	const struct sample *sample;
	int64_t weight;
	bool is_idle;
};

/* Gives a weight for each of the profiles' functions, the heaviest first, in the samples from
 * `first` to before `end`. The caller frees the array. */
struct function_weight *weigh_functions(const struct profiles *profiles,
					struct sample *const *first, struct sample *const *end);
/* Gives a struct stack_weight for each sample that has such a part, the heaviest first. */
GArray *weigh_stacks(const struct profile *profile, bool are_idle);

/* Both append a heading and at most `count` entries. Functions go by their own weight first. */
void write_top_functions(GString *out, const struct profiles *profiles,
			 const struct profile *profile, int64_t count);
void write_top_stacks(GString *out, const struct profile *profile, int64_t count);
/* Appends the innermost frames, each after a newline. */
void write_path_frames(GString *out, const struct call_path *path);

/* Writes the totals and both lists as members, each after a comma. */
void write_top_json(FILE *out, const struct profiles *profiles, const struct profile *profile,
		    int64_t count);
/* Writes the member "frames", with the innermost first. */
void write_json_frames(FILE *out, const struct call_path *path);
