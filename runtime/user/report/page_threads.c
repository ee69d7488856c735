// SPDX-License-Identifier: GPL-2.0-or-later
/* A page's tables of owners, and of what a timeline's threads did. Each thread's rows come
 * together, in the order of time. */
#include "runtime/user/report/blame.h"
#include "runtime/user/report/page.h"

enum {
	NO_THREAD = -1,
	NO_PATH = -1,
	NO_WEIGHT = -1
};

int64_t page_owner_number(const struct page *page, const struct owner *owner)
{
	return (page->timeline ? page->timeline->owners->len : 0) + (int64_t)owner->number;
}

static bool is_chosen(const struct timeline *timeline, uint32_t owner)
{
	return timeline_owner(timeline, owner)->is_chosen;
}

/*
 * A wait can lead to any thread, so a page has them all. But one that was asked for about some
 * threads has only those and their wakers, since it may be shared. Returns a flag for each thread,
 * to be freed.
 */
static bool *find_shown(const struct timeline *timeline)
{
	bool *is_shown = g_new0(bool, timeline->threads.count);

	for (uint32_t i = 0; i < timeline->owners->len; i++)
		is_shown[timeline_owner(timeline, i)->thread->number] |=
			is_chosen(timeline, i) || !selection_names_threads(&timeline->selection);
	LIST_FOR_EACH(thread, timeline->threads)
		THREAD_FOR_EACH_ROW(struct wait_row, wait, thread, TABLE_WAITS)
			is_shown[timeline_owner(timeline, wait->waker)->thread->number] |=
				is_chosen(timeline, wait->owner);
	is_shown[timeline_owner(timeline, NO_OWNER)->thread->number] = false;
	return is_shown;
}

static int64_t text_number(const struct page *page, uint32_t text)
{
	return page_tables_text(page->tables, timeline_text(page->timeline, text));
}

static void add_owners(const struct page *page, const bool *is_shown)
{
	static const struct page_column columns[] = {
		{ "pid", CELL_ID },	  { "tid", CELL_ID },
		{ "name", CELL_ID },	  { "process", CELL_ID },
		{ "command", CELL_ID },	  { "thread", CELL_ID },
		{ "isCovered", CELL_ID }, { NULL, 0 },
	};
	struct page_tables *tables = page->tables;
	const int64_t no_text = page_tables_text(tables, NULL);

	page_tables_begin(tables, "owners", columns);
	for (uint32_t i = 0; page->timeline && i < page->timeline->owners->len; i++) {
		const struct timeline_owner *owner = timeline_owner(page->timeline, i);

		if (is_shown[owner->thread->number])
			PAGE_ROW(tables, owner->pid, owner->tid, text_number(page, owner->name),
				 text_number(page, owner->process),
				 text_number(page, owner->command), owner->thread->number,
				 owner->is_chosen);
		else
			PAGE_ROW(tables, owner->pid, owner->tid, no_text, no_text, no_text,
				 NO_THREAD, false);
	}
	LIST_FOR_EACH(owner, page->profiles->owners)
		PAGE_ROW(tables, owner->process, owner->thread,
			 page_tables_text(tables, owner->name), no_text, no_text, NO_THREAD, true);
}

static void add_runs(const struct page *page, const bool *is_shown)
{
	static const struct page_column columns[] = {
		{ "start", CELL_TIME },
		{ "length", CELL_AMOUNT },
		{ "owner", CELL_ID },
		{ "cpu", CELL_ID },
		{ NULL, 0 },
	};

	page_tables_begin(page->tables, "runs", columns);
	LIST_FOR_EACH(thread, page->timeline->threads)
		if (is_shown[thread->number])
			THREAD_FOR_EACH_ROW(struct run_row, run, thread, TABLE_RUNS)
				PAGE_ROW(page->tables, run->start, run->end - run->start,
					 run->owner, run->cpu);
}

enum lock_verdict {
	NOT_JUDGED,
	TAKES_LOCK,
	TAKES_NO_LOCK
};

/* Whether a wait that the kernel took for an idle one is that, by the names in its path. Judging a
 * path is slow and a million waits may have the same one, so `verdicts` keeps each path's. */
static bool is_idle(GByteArray *verdicts, const struct call_path *path)
{
	while (verdicts->len <= path->number)
		g_byte_array_append(verdicts, &(uint8_t){ NOT_JUDGED }, 1);
	if (verdicts->data[path->number] == NOT_JUDGED)
		verdicts->data[path->number] = path_takes_lock(path) ? TAKES_LOCK : TAKES_NO_LOCK;
	return verdicts->data[path->number] == TAKES_NO_LOCK;
}

/*
 * A table of off-CPU's weights would repeat this one, so each wait says only how its weight differs
 * from it: by the microseconds that do not count, and by its path if that is not the wait's own.
 */
static void add_wait(const struct page *page, const struct wait_row *wait, GByteArray *verdicts)
{
	const struct timeline_profiler *profiler = page->profiles->timed;
	const struct timeline_weight weight = timeline_weigh_wait(profiler->timeline, wait);
	const struct call_path *path =
		wait->stack ? timeline_path(profiler, wait->owner, wait->stack) : NULL;
	const bool has_other_path = weight.amount && (weight.note || !path);
	const int64_t blocked = wait->woken - wait->start;

	PAGE_ROW(page->tables, wait->start, blocked, wait->end - wait->woken, wait->owner,
		 path ? (int64_t)path->number : NO_PATH, wait->waker,
		 page_tables_text(page->tables, wait_cause_name(wait)),
		 text_number(page, wait->device),
		 wait->kind >= SPILE_WAIT_CONDITION && (!path || is_idle(verdicts, path)),
		 !!(wait->flags & WAIT_BEGAN_UNSEEN), !!(wait->flags & WAIT_HAS_NO_END),
		 weight.amount ? blocked / 1000 - weight.amount : NO_WEIGHT,
		 has_other_path ? (int64_t)timeline_weight_path(profiler, &weight)->number :
				  NO_PATH);
}

static void add_waits(const struct page *page, const bool *is_shown)
{
	static const struct page_column columns[] = {
		{ "start", CELL_TIME },	     { "blocked", CELL_AMOUNT },
		{ "runnable", CELL_AMOUNT }, { "owner", CELL_ID },
		{ "path", CELL_ID },	     { "waker", CELL_ID },
		{ "cause", CELL_ID },	     { "device", CELL_ID },
		{ "isIdle", CELL_ID },	     { "beganUnseen", CELL_ID },
		{ "hasNoEnd", CELL_ID },     { "uncounted", CELL_AMOUNT },
		{ "weightPath", CELL_ID },   { NULL, 0 },
	};
	g_autoptr(GByteArray) verdicts = g_byte_array_new();

	page_tables_begin(page->tables, "waits", columns);
	LIST_FOR_EACH(thread, page->timeline->threads)
		if (is_shown[thread->number])
			THREAD_FOR_EACH_ROW(struct wait_row, wait, thread, TABLE_WAITS)
				add_wait(page, wait, verdicts);
}

static void add_marks_and_losses(const struct page *page)
{
	static const struct page_column of_marks[] = {
		{ "start", CELL_TIME }, { "owner", CELL_ID }, { "label", CELL_ID }, { NULL, 0 }
	};
	static const struct page_column of_losses[] = { { "start", CELL_TIME },
							{ "length", CELL_AMOUNT },
							{ NULL, 0 } };

	page_tables_begin(page->tables, "marks", of_marks);
	LIST_FOR_EACH(thread, page->timeline->threads)
		THREAD_FOR_EACH_ROW(struct named_row, mark, thread, TABLE_MARKS)
			PAGE_ROW(page->tables, mark->end, mark->owner,
				 text_number(page, mark->name));
	page_tables_begin(page->tables, "losses", of_losses);
	LIST_FOR_EACH(loss, page->timeline->losses)
		PAGE_ROW(page->tables, loss.start, loss.end - loss.start);
}

void page_add_threads(const struct page *page)
{
	g_autofree bool *is_shown = page->timeline ? find_shown(page->timeline) : NULL;

	add_owners(page, is_shown);
	if (!page->timeline)
		return;
	add_runs(page, is_shown);
	add_waits(page, is_shown);
	add_marks_and_losses(page);
}
