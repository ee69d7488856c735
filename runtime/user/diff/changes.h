/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The functions of a section that changed most, and the words that all formats use for a change. */
#pragma once

#include "runtime/user/diff/diff.h"

#define DIFF_PARTIAL_TEXT "partial: some of the run is missing"
#define CALLERS_NOTE "Self is charged to the function that called the kernel or the C library."

/* The weights are scaled. */
struct function_change {
	const struct location *location;
	struct diff_weights self, total; /* without its callees, and with them */
};

/* Which functions a table lists: those whose `self` changed most, or those whose `total` did. */
struct diff_rows {
	int64_t most;
	bool by_total;
};

/* Gives an array of struct function_change, without the functions that did not change. */
GArray *diff_changes(const struct diff_section *section, struct diff_rows rows);

struct percent_text {
	char text[32];
};

/* The change as a percentage of the weight before: "+12.5%", "new", "gone", or "-" for no weight.
 */
struct percent_text diff_percent(struct diff_weights weights);
/* The section's title and totals. To be freed. */
char *diff_heading(const struct diff_section *section);
/* "Before: " or "After: ", the run's label, and what else is known of it. To be freed. */
char *diff_run_heading(const struct diff *diff, enum diff_side side);
