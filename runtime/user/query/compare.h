/* SPDX-License-Identifier: GPL-2.0-or-later */
/* spile-report --diff: loads two captures or saved profiles, and gives them to diff/. */
#pragma once

#include "runtime/user/diff/diff.h"
#include "runtime/user/query/request.h"

struct comparison {
	const char *paths[DIFF_SIDES];
	struct selection selections[DIFF_SIDES]; /* a mark has its own time in each run */
	bool has_range; /* --since or --until was given */
	bool normalizes, sorts_by_total;
};

/* Fails if the file is no capture, and so has no times for a range. */
bool comparison_check_range(const char *path, GError **error);
/* Prints the tables and writes the reports. Of the request, this uses `top`, `is_json` and
 * `reports`. */
bool comparison_answer(const struct comparison *comparison, const struct request *request,
		       GError **error);
