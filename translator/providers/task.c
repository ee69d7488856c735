// SPDX-License-Identifier: GPL-2.0-or-later
/* process.begin, .end, .thread.begin, .thread.end and .syscall. */
#include "runtime/common/syscall_table.h"
#include "translator/providers/programs.h"

#include <inttypes.h>

/* A form's data. */
struct named_event {
	const char *name;
	enum spile_task_event event;
};

/* A site's data. */
struct task_site {
	struct watch watch;
	enum spile_task_event event;
};

DEFINE_LAYOUT(spile_task_details, watch, event);

static void add_forms(struct form_table *table)
{
	static const char *const heads[] = { "process", "process(S)", "process(N)" };
	static const struct named_event events[] = {
		{ "begin", SPILE_PROCESS_BEGIN },	{ "end", SPILE_PROCESS_END },
		{ "thread.begin", SPILE_THREAD_BEGIN }, { "thread.end", SPILE_THREAD_END },
		{ "syscall", SPILE_SYSCALL_ENTRY },	{ "syscall.return", SPILE_SYSCALL_RETURN },
	};

	for (size_t head = 0; head < G_N_ELEMENTS(heads); head++)
		for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
			form_table_add(
				table,
				arena_printf(table->arena, "%s.%s", heads[head], events[i].name),
				&events[i]);
}

static bool is_syscall(enum spile_task_event event)
{
	return event == SPILE_SYSCALL_ENTRY || event == SPILE_SYSCALL_RETURN;
}

static void add_site(struct site_request *request, const struct probe_point *point,
		     struct watch watch)
{
	const struct named_event *named = request->form->data;
	const struct task_site data = { .watch = watch, .event = named->event };
	struct probe_site *site = site_request_add(request, point, &data, sizeof(data));

	site->order.major = data.event;
	site->identity = site->name;
	if (is_syscall(data.event))
		site->context = SPILE_IN_TASK;
}

static void find_sites(struct site_request *request, GError **error)
{
	const struct probe_point *point = request->point;

	if (!point_text(point, "process")) {
		const int32_t pid = (int32_t)point_number(point, "process", 0);

		add_site(request, point,
			 (struct watch){ .pid = pid,
					 .point = pid ? number_watched_point(request, error) : 0 });
		return;
	}

	const probed_file_list files = find_probed_files(request, error);

	LIST_FOR_EACH(file, files)
		add_site(request, file.point,
			 (struct watch){ .program = file.binary, .point = file.watch.point });
}

static void fill_scope(struct compilation *compilation, const struct probe_site *site,
		       struct site_scope *scope)
{
	const struct task_site *data = site->data;
	struct arena *arena = compilation->arena;

	if (!is_syscall(data->event))
		return;
	site_scope_add_word(arena, scope, "syscall", ctype_long(), SPILE_WORD_SYSCALL_NUMBER);
	for (int64_t i = 0; i < SPILE_SYSCALL_ARGUMENTS; i++)
		site_scope_add_word(arena, scope, arena_printf(arena, "arg%" PRId64, i + 1),
				    ctype_long(), SPILE_WORD_FIRST_ARGUMENT + i);
	if (data->event == SPILE_SYSCALL_RETURN) {
		/* $$vars does not list $return, so it is taken off the list again. */
		site_scope_add_word(arena, scope, "return", ctype_long(),
				    SPILE_WORD_SYSCALL_RESULT);
		scope->variables.result = scope->variables.all.items[--scope->variables.all.count];
		scope->has_result = true;
	}
}

static struct details make_details(struct compilation *compilation,
				   const struct program *program G_GNUC_UNUSED,
				   const struct probe_site *site)
{
	const struct task_site *data = site->data;

	return DETAILS(compilation->arena, spile_task_details,
		       .watch = watch_for_runtime(compilation, data->watch), .event = data->event);
}

const struct provider task_provider = {
	.runtime_symbol = "spile_task_provider",
	.context = SPILE_IN_ANYTHING,
	.fires_concurrently = true,
	.interrupts_programs = true,
	.merges_repeats = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.fill_scope = fill_scope,
	.make_details = make_details,
};
