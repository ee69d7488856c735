// SPDX-License-Identifier: GPL-2.0-or-later
/* A page's tables of weights, spans and call paths. */
#include "runtime/user/report/blame.h"
#include "runtime/user/report/formats.h"
#include "runtime/user/report/page.h"

#include <string.h>

/* A script can add weights of its own to the spans' profile, and those have no times. */
static bool is_made_of_spans(const struct profiles *profiles, const struct profile *profile)
{
	uint64_t total = 0;

	if (!profiles->spans.count || strcmp(profile->name, SPANS_PROFILE) != 0)
		return false;
	LIST_FOR_EACH(span, profiles->spans)
		total += (uint64_t)span_weight(&span);
	return total == (uint64_t)profile->total;
}

bool page_has_times(const struct page *page, const struct page_profile *shown)
{
	return shown->source || is_made_of_spans(page->profiles, shown->profile);
}

static int64_t origin_of_spans(const struct page *page)
{
	int64_t origin = INT64_MAX;

	if (page->timeline)
		return page->timeline->origin;
	LIST_FOR_EACH(span, page->profiles->spans)
		origin = MIN(origin, span.start);
	return origin;
}

/* Only off-CPU has idle weights, and those do not come this way. */
static void add_timed_weight(void *data, const struct timeline_weight *weight)
{
	const struct page *page = data;
	const struct call_path *path = timeline_weight_path(page->profiles->timed, weight);

	PAGE_ROW(page->tables, weight->start, weight->end - weight->start, path->number,
		 weight->owner, weight->amount, false);
}

static void add_weights_of_spans(const struct page *page)
{
	const int64_t origin = origin_of_spans(page);

	LIST_FOR_EACH(span, page->profiles->spans)
		if (span_weight(&span))
			PAGE_ROW(page->tables, span.start - origin, span.end - span.start,
				 span.path->number, page_owner_number(page, span.owner),
				 span_weight(&span), false);
}

bool page_add_weights(const struct page *page, const struct page_profile *shown, GError **error)
{
	static const struct page_column columns[] = {
		{ "start", CELL_TIME },
		{ "length", CELL_AMOUNT },
		{ "path", CELL_ID },
		{ "owner", CELL_ID },
		{ "amount", CELL_AMOUNT },
		{ "isIdle", CELL_ID },
		{ NULL, 0 },
	};

	page_tables_begin(page->tables, "weights", columns);
	/* The table of waits has these. */
	if (shown->source == &off_cpu_weights)
		return true;
	if (shown->source)
		return shown->source->visit(
			shown->source, page->profiles->timed->timeline,
			(struct weight_visitor){ add_timed_weight, (void *)page }, error);
	if (page_has_times(page, shown)) {
		add_weights_of_spans(page);
		return true;
	}
	LIST_FOR_EACH(sample, shown->profile->samples)
		for (const struct share *share = sample->shares; share; share = share->next)
			PAGE_ROW(page->tables, 0, 0, sample->path->number,
				 page_owner_number(page, share->owner), share->weight,
				 share->is_idle);
	return true;
}

void page_add_spans(const struct page *page)
{
	static const struct page_column columns[] = {
		{ "start", CELL_TIME },
		{ "length", CELL_AMOUNT },
		{ "path", CELL_ID },
		{ "owner", CELL_ID },
		{ "label", CELL_ID },
		{ "isOutline", CELL_ID },
		{ NULL, 0 },
	};
	const int64_t origin = origin_of_spans(page);

	page_tables_begin(page->tables, "spans", columns);
	LIST_FOR_EACH(span, page->profiles->spans)
		if (span.role != SPAN_PART)
			PAGE_ROW(page->tables, span.start - origin, span.end - span.start,
				 span.path->number, page_owner_number(page, span.owner),
				 page_tables_text(page->tables, span.label),
				 span.role == SPAN_OUTLINE);
}

static void add_locations(const struct page *page)
{
	static const struct page_column columns[] = {
		{ "name", CELL_ID },   { "kind", CELL_ID }, { "image", CELL_ID },
		{ "source", CELL_ID }, { "line", CELL_ID }, { NULL, 0 },
	};
	struct page_tables *tables = page->tables;

	page_tables_begin(tables, "locations", columns);
	LIST_FOR_EACH(location, page->profiles->locations) {
		const char *image = location->image;

		if (page->comparison && location->function_number < page->comparison->files.count)
			image = page->comparison->files.items[location->function_number];
		PAGE_ROW(tables, page_tables_text(tables, location->function),
			 page_tables_text(tables, location_kind_names[location->kind]),
			 page_tables_text(tables, image),
			 page_tables_text(tables, location->source),
			 MIN(location->line, INT32_MAX));
	}
}

/* How many frames, after the process, two paths start with alike. */
static uint32_t count_shared(const struct call_path *left, const struct call_path *right)
{
	const location_list a = left->locations, b = right->locations;
	uint32_t depth = 1;

	while (depth < MIN(a.count, b.count) && a.items[depth] == b.items[depth])
		depth++;
	return depth - 1;
}

static int64_t number_at(const struct call_path *path, uint32_t depth)
{
	return depth < path->locations.count ? (int64_t)path->locations.items[depth]->number : -1;
}

static int compare_paths(const void *left, const void *right)
{
	const struct call_path *a = *(const struct call_path *const *)left,
			       *b = *(const struct call_path *const *)right;
	const uint32_t depth = 1 + count_shared(a, b);
	const int64_t order =
		number_at(a, depth) - number_at(b, depth) ?: (int64_t)a->number - b->number;

	return (order > 0) - (order < 0);
}

/* The paths are sorted by their frames. So each need store only the frames that the one before it
 * lacks, and the page finds a call tree's nodes by binary search. */
void page_add_paths(const struct page *page)
{
	static const struct page_column of_paths[] = {
		{ "number", CELL_ID }, { "process", CELL_ID },	 { "shared", CELL_ID },
		{ "length", CELL_ID }, { "ownLength", CELL_ID }, { "innermost", CELL_ID },
		{ "caller", CELL_ID }, { "isBlocked", CELL_ID }, { NULL, 0 },
	};
	static const struct page_column of_frames[] = { { "location", CELL_ID }, { NULL, 0 } };
	const uint32_t count = page->profiles->paths.count;
	g_autofree const struct call_path **sorted = g_new(const struct call_path *, count + 1);
	g_autofree uint32_t *shared = g_new(uint32_t, count + 1);

	for (uint32_t i = 0; i < count; i++)
		sorted[i] = page->profiles->paths.items[i];
	qsort(sorted, count, LIST_ITEM_SIZE(page->profiles->paths), compare_paths);
	add_locations(page);
	page_tables_begin(page->tables, "paths", of_paths);
	for (uint32_t i = 0; i < count; i++) {
		const struct call_path *path = sorted[i];

		shared[i] = i ? count_shared(sorted[i - 1], path) : 0;
		PAGE_ROW(page->tables, path->number,
			 page_tables_text(page->tables, path->locations.items[0]->function),
			 shared[i], path->locations.count, path_own_part(path).count,
			 path_charged_index(path, false), path_charged_index(path, true),
			 path_is_blocked(path));
	}
	page_tables_begin(page->tables, "frames", of_frames);
	for (uint32_t i = 0; i < count; i++)
		for (uint32_t depth = 1 + shared[i]; depth < sorted[i]->locations.count; depth++)
			PAGE_ROW(page->tables, number_at(sorted[i], depth));
}
