/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A recording as an SQLite database: the timeline's tables, and three small ones beside them. */
#pragma once

#include "runtime/user/timeline/recording.h"

#include <sqlite3.h>

#define DATABASE_ENDING ".db"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* The bits of the timeline's tables that some statements may read, by the words in them. */
uint32_t tables_named_in(const char *sql);

/* The table `frames` is slow to fill, so it has rows only if `sql` names it or is NULL. */
sqlite3 *database_open(const struct recording *recording, const char *sql, GError **error);
/* Writes every table to a file, which is private as other results are. */
bool database_export(sqlite3 *database, const char *path, GError **error);
