// SPDX-License-Identifier: GPL-2.0-or-later
/* The files that --report names, for a comparison. */
#include "runtime/user/report/reports.h"

#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "runtime/user/diff/changes.h"
#include "runtime/user/diff/formats.h"
#include "runtime/user/report/flame_graph.h"
#include "runtime/user/report/formats.h"

#include <inttypes.h>

struct report {
	enum report_format format;
	const struct diff *diff;
	const struct diff_section *section; /* for a format that holds only one */
	struct diff_rows rows;
};

bool diff_reports_check(const GPtrArray *paths, GError **error)
{
	for (guint i = 0; i < paths->len; i++) {
		const enum report_format format = report_format_of(paths->pdata[i]);

		if (format != REPORT_SVG && format != REPORT_FOLDED && format != REPORT_HTML)
			return fail(
				error,
				"%s cannot hold a comparison: with --diff, a report ends in .svg, .html or .folded",
				(const char *)paths->pdata[i]);
	}
	return true;
}

/* One line for each stack: "process;outer;...;leaf before after". */
static void write_folded_node(FILE *out, const struct diff_section *section,
			      const struct call_node *node)
{
	struct diff_weights weights = { { 0, 0 } };

	for (struct sample *const *at = node->first; at < node->deeper; at++)
		diff_weights_add(&weights, diff_weights_of(*at));
	weights = diff_scaled(section, weights);
	if (node->self) {
		write_folded_path(out, (*node->first)->path);
		fprintf(out, " %" PRId64 " %" PRId64 "\n", weights.of[DIFF_BEFORE],
			weights.of[DIFF_AFTER]);
	}
	CALL_NODE_FOR_EACH_CHILD(child, node)
		write_folded_node(out, section, &child);
}

/* The format has no comments, so a partial run is marked by a stack that weighs nothing. */
static void write_two_columns(FILE *out, const struct diff *diff,
			      const struct diff_section *section)
{
	g_auto(call_tree) tree = call_tree_of(section->profile);

	for (enum diff_side side = 0; side < DIFF_SIDES; side++)
		if (diff->runs[side].is_partial)
			fprintf(out, "[%s is " DIFF_PARTIAL_TEXT "] 0 0\n",
				side == DIFF_BEFORE ? "before" : "after");
	write_folded_node(out, section, &tree.root);
}

static bool write_contents(FILE *out, const void *data, GError **error)
{
	const struct report *report = data;

	if (report->format == REPORT_HTML)
		return diff_write_page(out, report->diff, report->rows, error);
	if (report->format == REPORT_FOLDED) {
		write_two_columns(out, report->diff, report->section);
	} else {
		fputs(XML_DECLARATION, out);
		diff_write_graph(out, report->diff, report->section);
	}
	return true;
}

static bool write_file(const char *path, const struct report *report)
{
	g_autoptr(GError) error = NULL;

	if (result_replace(path, write_contents, report, &error))
		return true;
	notice("%s", error->message);
	return false;
}

/* The page holds every section. In the other formats, each further one gets a file of its own. */
static bool write_report(const char *path, const struct diff *diff, struct diff_rows rows)
{
	struct report report = { report_format_of(path), diff, &diff->sections.items[0], rows };
	bool ok = write_file(path, &report);

	for (uint32_t i = 1; report.format != REPORT_HTML && i < diff->sections.count; i++) {
		report.section = &diff->sections.items[i];

		g_autofree char *other = report_path_for_profile(path, report.section->title);

		notice("the profile '%s' goes to %s", report.section->title, other);
		ok &= write_file(other, &report);
	}
	return ok;
}

bool diff_reports_write(const GPtrArray *paths, const struct diff *diff, struct diff_rows rows,
			GError **error)
{
	bool ok = true;

	for (guint i = 0; i < paths->len; i++)
		ok &= write_report(paths->pdata[i], diff, rows);
	return ok || fail(error, "not every report was written");
}
