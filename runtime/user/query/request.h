/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What spile-report was asked to do. */
#pragma once

#include "runtime/user/timeline/timeline.h"

struct request {
	const char *capture;
	const char *question; /* NULL for the overview, or with `sql` */
	const char *sql;
	struct selection selection;
	const char *path_end; /* --to, or NULL */
	int64_t top; /* 0 for the question's usual number of rows */
	enum spile_grouping grouping;
	bool is_json;
	GPtrArray *reports, *databases; /* the paths of --report, by their endings */
};
