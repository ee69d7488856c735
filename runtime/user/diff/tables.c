// SPDX-License-Identifier: GPL-2.0-or-later
/* A comparison's tables: as text and as JSON. */
#include "runtime/user/diff/changes.h"
#include "runtime/user/diff/formats.h"
#include "runtime/user/report/formats.h"

#include <inttypes.h>
#include <string.h>

#define NO_CHANGE "No function changed."

enum {
	PERCENT_WIDTH = 8
};

static const char *suffix_of(const struct location *location)
{
	return location->kind == LOCATION_KERNEL  ? " [kernel]" :
	       location->kind == LOCATION_PROCESS ? " [process]" :
						    "";
}

static void write_text_weights(FILE *out, int width, struct diff_weights weights)
{
	fprintf(out, "%*" PRId64 " %*" PRId64 " %+*" PRId64 " %*s  ", width,
		weights.of[DIFF_BEFORE], width, weights.of[DIFF_AFTER], width, diff_change(weights),
		PERCENT_WIDTH, diff_percent(weights).text);
}

static void write_text_table(FILE *out, const struct diff_section *section, const GArray *changes)
{
	const struct diff_weights total = diff_scaled(section, section->total);
	const int digits = g_snprintf(NULL, 0, "%+" PRId64,
				      MAX(total.of[DIFF_BEFORE], total.of[DIFF_AFTER])),
		  width = MAX(digits, (int)strlen("before")),
		  group_width = 3 * (width + 1) + PERCENT_WIDTH;
	g_autofree char *rule = g_strnfill((gsize)group_width, '-');

	fprintf(out, "self %s  total %s\n", rule + strlen("self "), rule + strlen("total "));
	for (int group = 0; group < 2; group++)
		fprintf(out, "%*s %*s %*s %*s  ", width, "before", width, "after", width, "change",
			PERCENT_WIDTH, "%");
	fputs("function\n", out);
	for (guint i = 0; i < changes->len; i++) {
		const struct function_change *row =
			&g_array_index(changes, struct function_change, i);

		write_text_weights(out, width, row->self);
		write_text_weights(out, width, row->total);
		fprintf(out, "%s%s\n", row->location->function, suffix_of(row->location));
	}
}

void diff_write_text(FILE *out, const struct diff *diff, struct diff_rows rows)
{
	for (enum diff_side side = 0; side < DIFF_SIDES; side++) {
		g_autofree char *heading = diff_run_heading(diff, side);

		fprintf(out, "%s\n", heading);
	}
	LIST_FOR_EACH(note, diff->notes)
		fprintf(out, "%s\n", note);
	LIST_FOR_EACH(section, diff->sections) {
		g_autofree char *heading = diff_heading(&section);
		g_autoptr(GArray) changes = diff_changes(&section, rows);

		fprintf(out, "\n%s\n", heading);
		if (changes->len && section.charges_callers)
			fputs(CALLERS_NOTE "\n", out);
		if (changes->len)
			write_text_table(out, &section, changes);
		else
			fputs(NO_CHANGE "\n", out);
	}
}

static void write_json_weights(FILE *out, const char *key, struct diff_weights weights)
{
	fprintf(out,
		",\"%s\":{\"before\":%" PRId64 ",\"after\":%" PRId64 ",\"change\":%" PRId64
		",\"percent\":",
		key, weights.of[DIFF_BEFORE], weights.of[DIFF_AFTER], diff_change(weights));
	if (weights.of[DIFF_BEFORE])
		fprintf(out, "%.2f}",
			100.0 * (double)diff_change(weights) / (double)weights.of[DIFF_BEFORE]);
	else
		fputs("null}", out);
}

static void write_json_section(FILE *out, const struct diff_section *section, struct diff_rows rows)
{
	static const char *const waits[] = {
		[DIFF_ALL] = "null", [DIFF_HELD_UP] = "\"held up\"", [DIFF_IDLE] = "\"idle\""
	};
	g_autoptr(GArray) changes = diff_changes(section, rows);

	fputs("{\"name\":", out);
	write_json_text(out, section->profile->name);
	fputs(",\"unit\":", out);
	write_json_text(out, section->profile->unit);
	fprintf(out, ",\"waits\":%s,\"scale\":%.17g", waits[section->waits], section->scale);
	write_json_weights(out, "total", diff_scaled(section, section->total));
	fputs(",\"functions\":[", out);
	for (guint i = 0; i < changes->len; i++) {
		const struct function_change *row =
			&g_array_index(changes, struct function_change, i);

		fprintf(out, "%s{\"function\":", i ? "," : "");
		write_json_text(out, row->location->function);
		fprintf(out, ",\"kind\":\"%s\"", location_kind_names[row->location->kind]);
		write_json_weights(out, "self", row->self);
		write_json_weights(out, "total", row->total);
		fputc('}', out);
	}
	fputs("]}", out);
}

void diff_write_json(FILE *out, const struct diff *diff, struct diff_rows rows)
{
	for (enum diff_side side = 0; side < DIFF_SIDES; side++) {
		const struct diff_run *run = &diff->runs[side];

		fputs(side == DIFF_BEFORE ? "{\"before\":{\"file\":" : ",\"after\":{\"file\":",
		      out);
		write_json_text(out, run->label);
		if (run->duration)
			fprintf(out, ",\"duration_ns\":%" PRId64, run->duration);
		fprintf(out, ",\"partial\":%s}", run->is_partial ? "true" : "false");
	}
	fputs(",\"notes\":", out);
	write_json_texts(out, diff->notes);
	fputs(",\"profiles\":[", out);
	for (uint32_t i = 0; i < diff->sections.count; i++) {
		fputs(i ? "," : "", out);
		write_json_section(out, &diff->sections.items[i], rows);
	}
	fputs("]}\n", out);
}
