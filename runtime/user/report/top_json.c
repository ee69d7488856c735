// SPDX-License-Identifier: GPL-2.0-or-later
/* The heaviest parts of a profile, as members of a JSON object. */
#include "runtime/user/report/formats.h"
#include "runtime/user/report/top.h"

#include <inttypes.h>

void write_json_frames(FILE *out, const struct call_path *path)
{
	fputs("\"frames\":[", out);
	for (uint32_t i = path->locations.count; i-- > 1;) {
		write_json_text(out, path->locations.items[i]->function);
		fputs(i > 1 ? "," : "", out);
	}
	fputc(']', out);
}

static void write_functions(FILE *out, const struct profiles *profiles,
			    const struct profile *profile, int64_t count)
{
	g_autofree struct function_weight *weights = weigh_functions(
		profiles, profile->samples.items, profile->samples.items + profile->samples.count);

	fputs(",\"functions\":[", out);
	for (uint32_t i = 0; i < MIN(count, profiles->functions.count) && weights[i].total; i++) {
		fprintf(out, "%s{\"self\":%" PRId64 ",\"total\":%" PRId64 ",\"in_kernel\":%s",
			i ? "," : "", weights[i].self, weights[i].total,
			weights[i].location->kind == LOCATION_KERNEL ? "true" : "false");
		fputs(",\"function\":", out);
		write_json_text(out, weights[i].location->function);
		fputc('}', out);
	}
	fputc(']', out);
}

static void write_stacks(FILE *out, const struct profile *profile, bool are_idle, int64_t count)
{
	g_autoptr(GArray) entries = weigh_stacks(profile, are_idle);

	fprintf(out, ",\"%s\":[", are_idle ? "idle_stacks" : "stacks");
	for (uint32_t i = 0; i < MIN(count, entries->len); i++) {
		const struct stack_weight *entry = &g_array_index(entries, struct stack_weight, i);

		fprintf(out, "%s{\"weight\":%" PRId64 ",\"process\":", i ? "," : "", entry->weight);
		write_json_text(out, entry->sample->path->locations.items[0]->function);
		fputc(',', out);
		write_json_frames(out, entry->sample->path);
		fputc('}', out);
	}
	fputc(']', out);
}

void write_top_json(FILE *out, const struct profiles *profiles, const struct profile *profile,
		    int64_t count)
{
	fputs(",\"unit\":", out);
	write_json_text(out, profile->unit);
	fprintf(out, ",\"total\":%" PRId64 ",\"idle_total\":%" PRId64, profile->total,
		profile->idle_total);
	write_functions(out, profiles, profile, count);
	write_stacks(out, profile, false, count);
	write_stacks(out, profile, true, count);
}
