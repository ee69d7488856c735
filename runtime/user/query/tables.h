/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A timeline's rows as SQLite's virtual tables. docs/recording.md describes their columns. */
#pragma once

#include "runtime/user/timeline/timeline.h"

#include <sqlite3.h>

extern const char *const table_names[TIMELINE_TABLES];

/* The tables show only the chosen threads. The timeline must outlast the database. */
void tables_attach(sqlite3 *database, const struct timeline *timeline);
