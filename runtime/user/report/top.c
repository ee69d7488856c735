// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/report/top.h"

#include "runtime/user/report/call_tree.h"

#include <inttypes.h>
#include <string.h>

enum {
	MOST_FRAMES_SHOWN = 12,
	MOST_KERNEL_FRAMES_SHOWN = 6,
	MOST_GROUP_TABLES = 8,
	MOST_ROWS_OF_A_GROUP = 10,
	MOST_THREAD_NAMES = 4,
};

static double percent(int64_t part, const struct profile *profile)
{
	return 100.0 * (double)part / (double)profile->total;
}

static bool write_heading(GString *out, const struct profile *profile)
{
	g_string_append_printf(out, "%s: %" PRId64 " %s in %u stacks\n", profile->name,
			       profile->total, profile->unit, profile->samples.count);
	return profile->total;
}

static bool has_frames(const struct call_path *path)
{
	LIST_FOR_EACH(location, path->locations)
		if (location->kind != LOCATION_PROCESS && location->kind != LOCATION_NOTE)
			return true;
	return false;
}

static int compare_functions(const void *left, const void *right)
{
	const struct function_weight *a = left, *b = right;

	return a->self != b->self ? (a->self < b->self) - (a->self > b->self) :
				    (a->total < b->total) - (a->total > b->total);
}

struct function_weight *weigh_functions(const struct profiles *profiles,
					struct sample *const *first, struct sample *const *end)
{
	struct function_weight *weights = g_new0(struct function_weight, profiles->functions.count);

	for (struct sample *const *at = first; at < end; at++) {
		const struct sample *sample = *at;
		struct function_weight *weight = NULL;

		LIST_FOR_EACH(location, sample->path->locations) {
			if (location->kind == LOCATION_NOTE ||
			    (location->kind == LOCATION_PROCESS && has_frames(sample->path)))
				continue;
			weight = &weights[location->function_number];
			weight->total += weight->last == sample ? 0 : sample->weight;
			weight->last = sample;
			weight->location = location;
		}
		if (weight)
			weight->self += sample->weight;
	}
	qsort(weights, profiles->functions.count, sizeof(*weights), compare_functions);
	return weights;
}

static void write_functions(GString *out, const struct profiles *profiles,
			    const struct profile *profile, struct sample *const *first,
			    struct sample *const *end, int64_t count)
{
	g_autofree struct function_weight *weights = weigh_functions(profiles, first, end);

	g_string_append_printf(out, "%7s %7s  %s\n", "self", "total", "function");
	for (uint32_t i = 0; i < MIN(count, profiles->functions.count) && weights[i].total; i++)
		g_string_append_printf(
			out, "%6.1f%% %6.1f%%  %s%s\n", percent(weights[i].self, profile),
			percent(weights[i].total, profile), weights[i].location->function,
			weights[i].location->kind == LOCATION_KERNEL ? " [kernel]" : "");
}

static int compare_groups(const void *left, const void *right)
{
	const struct call_node *a = left, *b = right;

	return (a->total < b->total) - (a->total > b->total);
}

/* The heaviest groups each get a table, and the next ones only their lines. */
static void write_groups(GString *out, const struct profiles *profiles,
			 const struct profile *profile, int64_t count)
{
	g_auto(call_tree) tree = call_tree_of(profile);
	g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(struct call_node));

	CALL_NODE_FOR_EACH_CHILD(group, &tree.root)
		g_array_append_val(groups, group);
	g_array_sort(groups, compare_groups);
	for (uint32_t i = 0; i < MIN(count, groups->len); i++) {
		const struct call_node *group = &g_array_index(groups, struct call_node, i);

		g_string_append_printf(out, "%s%6.1f%% %" PRId64 " %s, in %s\n",
				       i <= MOST_GROUP_TABLES ? "\n" : "",
				       percent(group->total, profile), group->total, profile->unit,
				       group->location->function);
		if (i < MOST_GROUP_TABLES)
			write_functions(out, profiles, profile, group->first, group->end,
					MIN(count, MOST_ROWS_OF_A_GROUP));
	}
}

void write_top_functions(GString *out, const struct profiles *profiles,
			 const struct profile *profile, int64_t count)
{
	if (!write_heading(out, profile))
		return;
	if (profile->grouping != SPILE_BY_PROCESS) {
		write_groups(out, profiles, profile, count);
		return;
	}
	g_string_append_c(out, '\n');
	write_functions(out, profiles, profile, profile->samples.items,
			profile->samples.items + profile->samples.count, count);
}

/* Writes the locations from `first` to before `end`, the innermost first. The kernel's frames share
 * one line. */
static void write_frames(GString *out, const struct location *const *first,
			 const struct location *const *end, int32_t step)
{
	uint32_t in_kernel = 0, in_program = 0;

	for (const struct location *const *at = first; at != end; at += step) {
		const struct location *location = *at;

		if (location->kind == LOCATION_KERNEL && in_kernel++ < MOST_KERNEL_FRAMES_SHOWN)
			g_string_append_printf(
				out, "%s%s",
				in_kernel > 1 ? " < " : "\n        kernel: ", location->function);
		if (location->kind == LOCATION_KERNEL || in_program++ > MOST_FRAMES_SHOWN)
			continue;
		g_string_append_printf(out, "\n        %s",
				       in_program > MOST_FRAMES_SHOWN ? "..." : location->function);
		if (location->kind == LOCATION_PROGRAM && *location->source &&
		    in_program <= MOST_FRAMES_SHOWN && location->line)
			g_string_append_printf(out, " at %s:%u", location->source, location->line);
	}
}

void write_path_frames(GString *out, const struct call_path *path)
{
	const location_list locations = path->locations;

	write_frames(out, locations.items + locations.count - 1, locations.items, -1);
}

static int compare_entries(const void *left, const void *right)
{
	const struct stack_weight *a = left, *b = right;

	return (a->weight < b->weight) - (a->weight > b->weight);
}

/* Says which threads own the entry, unless that is one thread with its process's name. */
static void write_threads(GString *out, const struct stack_weight *entry)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	uint32_t threads = 0;

	for (const struct share *share = entry->sample->shares; share; share = share->next) {
		char *name = (char *)share->owner->name;
		const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));

		if (share->is_idle != entry->is_idle || !*name)
			continue;
		threads++;
		if (g_hash_table_insert(counts, name, GUINT_TO_POINTER(count + 1)))
			g_ptr_array_add(names, name);
	}
	if (!threads ||
	    (threads == 1 &&
	     !strcmp(names->pdata[0], entry->sample->path->locations.items[0]->function)))
		return;
	g_string_append(out, "\n        threads:");
	for (guint i = 0; i < MIN(names->len, MOST_THREAD_NAMES); i++)
		g_string_append_printf(
			out, "%s %s (%u)", i ? "," : "", (char *)names->pdata[i],
			GPOINTER_TO_UINT(g_hash_table_lookup(counts, names->pdata[i])));
	if (names->len > MOST_THREAD_NAMES)
		g_string_append_printf(out, ", ... (%u in all)", threads);
}

/* A path's note ends its first stack, and starts any second one. The search for the note skips the
 * place after the process, where "[cut short]" may be. */
static void write_stack(GString *out, const struct profile *profile,
			const struct stack_weight *entry, int64_t whole)
{
	const location_list locations = entry->sample->path->locations;
	uint32_t note = MIN(2, locations.count);

	while (note < locations.count && locations.items[note]->kind != LOCATION_NOTE)
		note++;
	g_string_append_printf(out, "\n%6.1f%% %" PRId64 " %s, in %s",
			       100.0 * (double)entry->weight / (double)whole, entry->weight,
			       profile->unit, locations.items[0]->function);
	if (profile->grouping < SPILE_BY_THREAD)
		write_threads(out, entry);
	write_frames(out, locations.items + note - 1, locations.items, -1);
	if (note < locations.count) {
		g_string_append_printf(out, "\n      %s", locations.items[note]->function);
		write_frames(out, locations.items + note + 1, locations.items + locations.count, 1);
	}
	g_string_append_c(out, '\n');
}

GArray *weigh_stacks(const struct profile *profile, bool are_idle)
{
	GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct stack_weight));

	LIST_FOR_EACH(sample, profile->samples) {
		struct stack_weight entry = { sample, 0, are_idle };

		for (const struct share *share = sample->shares; share; share = share->next)
			entry.weight += share->is_idle == are_idle ? share->weight : 0;
		if (entry.weight)
			g_array_append_val(entries, entry);
	}
	g_array_sort(entries, compare_entries);
	return entries;
}

/* Writes the heaviest of the idle stacks or of the others, each with its share among those. */
static void write_stacks(GString *out, const struct profile *profile, bool are_idle, int64_t count)
{
	g_autoptr(GArray) entries = weigh_stacks(profile, are_idle);

	for (uint32_t i = 0; i < MIN(count, entries->len); i++)
		write_stack(out, profile, &g_array_index(entries, struct stack_weight, i),
			    are_idle ? profile->idle_total : profile->total - profile->idle_total);
}

void write_top_stacks(GString *out, const struct profile *profile, int64_t count)
{
	const int64_t held_up = profile->total - profile->idle_total;

	write_heading(out, profile);
	if (profile->idle_total)
		g_string_append_printf(out, "Held up, as by a lock or a disk: %" PRId64 " %s\n",
				       held_up, profile->unit);
	write_stacks(out, profile, false, count);
	if (profile->idle_total)
		g_string_append_printf(
			out, "%sIdle, as in a sleep or a wait for input: %" PRId64 " %s\n",
			held_up ? "\n" : "", profile->idle_total, profile->unit);
	write_stacks(out, profile, true, count);
}
