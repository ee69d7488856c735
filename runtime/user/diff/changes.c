// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/diff/changes.h"

#include "runtime/user/report/blame.h"

#include <inttypes.h>
#include <string.h>

struct tally {
	struct function_change change;
	const struct sample *last; /* counted, so that a recursive function counts once */
};

static struct tally *tally_of(GHashTable *tallies, const struct location *location)
{
	void *key = GUINT_TO_POINTER(location->function_number);
	struct tally *tally = g_hash_table_lookup(tallies, key);

	if (!tally) {
		tally = g_new0(struct tally, 1);
		tally->change.location = location;
		g_hash_table_insert(tallies, key, tally);
	}
	return tally;
}

/* A process gets a row only for the stacks in which no function can take the weight. */
static void count_sample(GHashTable *tallies, const struct diff_section *section,
			 const struct sample *sample)
{
	const struct diff_weights weights = diff_weights_of(sample);
	const location_list locations = path_own_part(sample->path);
	const struct location *charged =
		locations.items[path_charged_index(sample->path, section->charges_callers)];

	diff_weights_add(&tally_of(tallies, charged)->change.self, weights);
	LIST_FOR_EACH(location, locations) {
		if (location != charged &&
		    (location->kind == LOCATION_PROCESS || location->kind == LOCATION_NOTE))
			continue;

		struct tally *tally = tally_of(tallies, location);

		if (tally->last != sample)
			diff_weights_add(&tally->change.total, weights);
		tally->last = sample;
	}
}

static int larger_change_first(struct diff_weights left, struct diff_weights right)
{
	const int64_t a = ABS(diff_change(left)), b = ABS(diff_change(right));

	return (a < b) - (a > b);
}

static int compare_by_self(const void *left, const void *right)
{
	const struct function_change *a = left, *b = right;

	return larger_change_first(a->self, b->self)		       ?:
		       larger_change_first(a->total, b->total)	       ?:
		       (int)a->location->kind - (int)b->location->kind ?:
		       strcmp(a->location->function, b->location->function);
}

static int compare_by_total(const void *left, const void *right)
{
	const struct function_change *a = left, *b = right;

	return larger_change_first(a->total, b->total) ?: compare_by_self(a, b);
}

GArray *diff_changes(const struct diff_section *section, struct diff_rows rows)
{
	g_autoptr(GHashTable) tallies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct function_change));
	GHashTableIter each;
	void *value;

	LIST_FOR_EACH(sample, section->profile->samples)
		count_sample(tallies, section, sample);
	g_hash_table_iter_init(&each, tallies);
	while (g_hash_table_iter_next(&each, NULL, &value)) {
		struct function_change change = ((const struct tally *)value)->change;

		change.self = diff_scaled(section, change.self);
		change.total = diff_scaled(section, change.total);
		if (diff_change(change.self) || diff_change(change.total))
			g_array_append_val(changes, change);
	}
	g_array_sort(changes, rows.by_total ? compare_by_total : compare_by_self);
	return g_array_set_size(changes, (guint)MIN(rows.most, changes->len));
}

struct percent_text diff_percent(struct diff_weights weights)
{
	const int64_t before = weights.of[DIFF_BEFORE], after = weights.of[DIFF_AFTER];
	struct percent_text percent;

	if (before && after)
		g_snprintf(percent.text, sizeof(percent.text), "%+.1f%%",
			   100.0 * (double)(after - before) / (double)before);
	else
		g_strlcpy(percent.text,
			  after	 ? "new" :
			  before ? "gone" :
				   "-",
			  sizeof(percent.text));
	return percent;
}

char *diff_heading(const struct diff_section *section)
{
	const struct diff_weights total = diff_scaled(section, section->total);
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%s: %" PRId64 " -> %" PRId64 " %s (%+" PRId64 ", %s)",
			section->title, total.of[DIFF_BEFORE], total.of[DIFF_AFTER],
			section->profile->unit, diff_change(total), diff_percent(total).text);
	if (section->scale != 1)
		g_string_append_printf(text, ", with the %" PRId64 " before multiplied by %.4g",
				       section->total.of[DIFF_BEFORE], section->scale);
	return g_string_free(text, FALSE);
}

char *diff_run_heading(const struct diff *diff, enum diff_side side)
{
	const struct diff_run *run = &diff->runs[side];
	GString *text = g_string_new(side == DIFF_BEFORE ? "Before: " : "After: ");

	g_string_append(text, run->label);
	if (run->duration)
		g_string_append_printf(text, ", %.3f s", (double)run->duration / 1e9);
	if (run->is_partial)
		g_string_append(text, " (" DIFF_PARTIAL_TEXT ")");
	return g_string_free(text, FALSE);
}
