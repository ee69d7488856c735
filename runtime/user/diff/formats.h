/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The writers of a comparison. The caller checks `out` for
 * errors. */
#pragma once

#include "runtime/user/diff/changes.h"

#include <stdio.h>

void diff_write_text(FILE *out, const struct diff *diff, struct diff_rows rows);
void diff_write_json(FILE *out, const struct diff *diff, struct diff_rows rows);
bool diff_write_page(FILE *out, const struct diff *diff, struct diff_rows rows, GError **error);
/* Writes an svg element, with no XML declaration. */
void diff_write_graph(FILE *out, const struct diff *diff, const struct diff_section *section);

/* Fails, before any work is done, if a report's format cannot hold a comparison. */
bool diff_reports_check(const GPtrArray *paths, GError **error);
/* Writes each report. One that fails does not keep the others from being written. */
bool diff_reports_write(const GPtrArray *paths, const struct diff *diff, struct diff_rows rows,
			GError **error);
