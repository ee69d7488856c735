/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A profile of microseconds as a table of functions, which a terminal shows as the run goes on. */
#pragma once

#include "runtime/user/report/profiles.h"
#include "runtime/user/process/terminal.h"

/* Ends an interval of that length. The table's percentages are of the latest interval. */
void live_table_advance(struct profiles *profiles, struct profile *profile, const char *heading,
			int64_t microseconds);
/* Makes the whole run the interval. */
void live_table_finish(struct profiles *profiles, struct profile *profile, const char *heading,
		       int64_t microseconds);

/* Appends the table to `out`. With `screen`, the table clears the screen first, and is cut
 * to fit. */
void write_live_table(GString *out, const struct profiles *profiles, const struct profile *profile,
		      int64_t most_rows, const struct terminal_size *screen);
