// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/report/top.h"

#include <inttypes.h>

enum {
	MOST_FRAMES_SHOWN = 12,
	MOST_KERNEL_FRAMES_SHOWN = 6,
};

struct function_weight {
	const struct location *location;
	int64_t self, total;
	const struct sample *last; /* counted, so that a recursive function counts once */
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

void write_top_functions(GString *out, const struct profiles *profiles,
			 const struct profile *profile, int64_t count)
{
	if (!write_heading(out, profile))
		return;

	g_autofree struct function_weight *weights =
		g_new0(struct function_weight, profiles->functions.count);

	LIST_FOR_EACH(sample, profile->samples) {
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
	g_string_append_printf(out, "\n%7s %7s  %s\n", "self", "total", "function");
	for (uint32_t i = 0; i < MIN(count, profiles->functions.count) && weights[i].total; i++)
		g_string_append_printf(
			out, "%6.1f%% %6.1f%%  %s%s\n", percent(weights[i].self, profile),
			percent(weights[i].total, profile), weights[i].location->function,
			weights[i].location->kind == LOCATION_KERNEL ? " [kernel]" : "");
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

static int compare_samples(const void *left, const void *right)
{
	const int64_t a = (*(struct sample *const *)left)->weight,
		      b = (*(struct sample *const *)right)->weight;

	return (a < b) - (a > b);
}

/* A path's note ends its first stack, and starts any second one. The search for the note skips the
 * place after the process, where "[cut short]" may be. */
static void write_stack(GString *out, const struct profile *profile, const struct sample *sample)
{
	const location_list locations = sample->path->locations;
	uint32_t note = MIN(2, locations.count);

	while (note < locations.count && locations.items[note]->kind != LOCATION_NOTE)
		note++;
	g_string_append_printf(out, "\n%6.1f%% %" PRId64 " %s, in %s",
			       percent(sample->weight, profile), sample->weight, profile->unit,
			       locations.items[0]->function);
	write_frames(out, locations.items + note - 1, locations.items, -1);
	if (note < locations.count) {
		g_string_append_printf(out, "\n      %s", locations.items[note]->function);
		write_frames(out, locations.items + note + 1, locations.items + locations.count, 1);
	}
	g_string_append_c(out, '\n');
}

void write_top_stacks(GString *out, const struct profile *profile, int64_t count)
{
	if (!write_heading(out, profile))
		return;

	g_autofree struct sample **sorted = g_memdup2(
		profile->samples.items, profile->samples.count * LIST_ITEM_SIZE(profile->samples));

	qsort(sorted, profile->samples.count, LIST_ITEM_SIZE(profile->samples), compare_samples);
	for (uint32_t i = 0; i < MIN(count, profile->samples.count); i++)
		write_stack(out, profile, sorted[i]);
}
