/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints an answer on the standard output, as aligned text or as one JSON object. The layout is
 * that of the live tools' summaries. */
#pragma once

#include "runtime/user/timeline/recording.h"

#include <sqlite3.h>

struct answer {
	const struct recording *recording;
	bool is_json;
	bool is_users_sql; /* so the columns' names say nothing of how to print them */
	uint64_t row_count; /* in the first table */
	uint32_t table_count;
};

/* `seconds` is the length of time that was asked about, and `end` what it led up to, or NULL. */
void answer_begin(const struct answer *answer, double seconds, const char *end);
/*
 * Prints the statement's rows as a table, and returns SQLite's last status. Unless the SQL is the
 * user's, a column called "frames" has stacks, which are printed in full.
 */
int answer_table(struct answer *answer, const char *title, sqlite3_stmt *statement);
void answer_end(const struct answer *answer);
