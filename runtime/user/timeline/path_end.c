// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/user/timeline/path_end.h"

#include "lib/base/failure.h"
#include "lib/base/numbers.h"
#include "lib/base/text.h"
#include "lib/cli/memory_limit.h"
#include "runtime/user/timeline/critical_path.h"

enum {
	MOST_MARKS_LISTED = 10,
	/* The path of so many can take as much memory again as their runs and waits. */
	MOST_SWITCHES_FOR_A_PAGE = 4000000,
};

struct search {
	const struct timeline *timeline;
	struct path_end *end;
};

static G_GNUC_PRINTF(4, 5) void offer(const struct search *search, uint32_t owner, int64_t time,
				      const char *format, ...)
{
	va_list arguments;

	if (time != timeline_clamp(search->timeline, time) ||
	    (search->end->thread && time < search->end->time))
		return;
	va_start(arguments, format);
	g_autofree char *description = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	*search->end = (struct path_end){ timeline_owner(search->timeline, owner)->thread, time,
					  arena_strdup(search->timeline->arena, description) };
}

/* With no name, any mark will do. */
static void offer_marks(const struct search *search, const char *name)
{
	LIST_FOR_EACH(thread, search->timeline->threads) {
		THREAD_FOR_EACH_ROW(struct named_row, mark, thread, TABLE_MARKS) {
			const char *its_name = timeline_text(search->timeline, mark->name);

			if (!name || !strcmp(name, its_name))
				offer(search, mark->owner, mark->end, "the mark '%s'", its_name);
		}
	}
}

/* The program is given by its name, or else by its process's id. */
static void offer_programs(const struct search *search, bool at_exit, const char *name, int64_t pid)
{
	const struct timeline *timeline = search->timeline;
	g_autofree char *kept_name = text_as_process_name(name);

	LIST_FOR_EACH(thread, timeline->threads) {
		THREAD_FOR_EACH_ROW(struct program_row, program, thread, TABLE_PROGRAMS) {
			const struct timeline_owner *owner =
				timeline_owner(timeline, program->owner);
			const char *process = timeline_text(timeline, owner->process);

			if (kept_name ? strcmp(kept_name, process) != 0 : owner->pid != pid)
				continue;
			if (at_exit && program->end == thread->exit_time)
				offer(search, program->owner, program->end, "the exit of %s",
				      process);
			else if (!at_exit && program->command)
				offer(search, program->owner, program->exec_time, "the exec of %s",
				      process);
		}
	}
}

static void offer_thread(const struct search *search, int64_t tid)
{
	LIST_FOR_EACH(thread, search->timeline->threads) {
		const uint32_t count = thread_row_count(thread, TABLE_RUNS);
		const struct run_row *run = count ? &g_array_index(thread->rows[TABLE_RUNS],
								   struct run_row, count - 1) :
						    NULL;

		if (run && timeline_owner(search->timeline, run->owner)->tid == tid)
			offer(search, run->owner, timeline_clamp(search->timeline, run->end),
			      "the last run of thread %d", (int)tid);
	}
}

/* A stop by a signal, by a time or by the command's end comes in spile-run, or in no process. */
static void offer_usual_end(const struct search *search, const char *target)
{
	const struct timeline *timeline = search->timeline;
	const struct timeline_owner *stopper = timeline_owner(timeline, timeline->stopper);
	int64_t pid;

	offer_marks(search, NULL);
	if (!search->end->thread && stopper->is_reported && !stopper->is_kernels)
		offer(search, timeline->stopper, timeline->stop_time, "the stop, in %s",
		      timeline_text(timeline, stopper->name));
	if (!search->end->thread && target && number_parse(target, &pid))
		offer_programs(search, true, NULL, pid);
}

static char *list_marks(const struct timeline *timeline)
{
	g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
	GString *list = g_string_new(NULL);

	LIST_FOR_EACH(thread, timeline->threads)
		THREAD_FOR_EACH_ROW(struct named_row, mark, thread, TABLE_MARKS)
			if (g_hash_table_size(listed) < MOST_MARKS_LISTED &&
			    g_hash_table_add(listed, GUINT_TO_POINTER(mark->name)))
				g_string_append_printf(list, "%s'%s'",
						       list->len ? ", " : "; the marks are ",
						       timeline_text(timeline, mark->name));
	return g_string_free(list, FALSE);
}

bool path_find_to_end(struct timeline *timeline, const struct path_request *request,
		      struct path_end *end, GError **error)
{
	const char *wanted = request->wanted;
	const struct search search = { timeline, end };
	const bool is_narrowed =
		timeline->selection.since || timeline->selection.until < timeline->length;
	g_autofree char *name = wanted ? text_printable(wanted) : NULL;
	int64_t tid;

	*end = (struct path_end){ 0 };
	if (!name)
		offer_usual_end(&search, request->target);
	else if (g_str_has_prefix(name, "exec:") || g_str_has_prefix(name, "exit:"))
		offer_programs(&search, g_str_has_prefix(name, "exit:"), wanted + strlen("exec:"),
			       0);
	else if (g_str_has_prefix(name, "tid:") && number_parse(name + strlen("tid:"), &tid))
		offer_thread(&search, tid);
	else
		offer_marks(&search,
			    name + (g_str_has_prefix(name, "mark:") ? strlen("mark:") : 0));
	if (end->thread) {
		critical_path_find(timeline, end->thread, end->time);
		timeline->path_note =
			arena_printf(timeline->arena, "It ends at %s.", end->description);
		return true;
	}

	g_autofree char *marks = list_marks(timeline);

	return fail(error,
		    "%s has no %s%s for the path to end at%s; --to takes a mark, exec:PROGRAM, "
		    "exit:PROGRAM or tid:NUMBER",
		    request->label, name ? arena_printf(timeline->arena, "'%s'", name) : "mark",
		    is_narrowed ? " in that range" : "", marks);
}

static uint64_t count_kept_waits(const struct timeline *timeline)
{
	uint64_t count = 0;

	LIST_FOR_EACH(thread, timeline->threads)
		count += thread_row_count(thread, TABLE_WAITS);
	return count;
}

void path_find_if_possible(struct timeline *timeline, const char *target)
{
	struct path_end end;

	if (CRITICAL_PATH_NEEDS & ~timeline->recorded)
		timeline->path_note = "The run did not record its wake-ups.";
	else if (count_kept_waits(timeline) > memory_limit_scale(MOST_SWITCHES_FOR_A_PAGE))
		timeline->path_note =
			"The run has too many switches: narrow it with spile-report's "
			"--since and --until, or, " MEMORY_LIMIT_HINT ".";
	else if (!path_find_to_end(timeline, &(struct path_request){ NULL, target, "" }, &end,
				   NULL))
		timeline->path_note = "No mark or end of a command is in this report for it to end "
				      "at: spile-report's --to chooses another end.";
}
