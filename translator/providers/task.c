// SPDX-License-Identifier: GPL-2.0-or-later
/* The lives and the system calls of processes. The first parameter is an enum spile_task_event. */
#include "runtime/common/syscall_table.h"
#include "translator/providers/programs.h"

#include <inttypes.h>

enum {
	FIRST_SYSCALL_EVENT = 4,
	RETURN_EVENT = 5
};

static void add_forms(struct form_table *table)
{
	static const char *const heads[] = { "process", "process(S)", "process(N)" };
	static const char *const events[] = { "begin",	    "end",     "thread.begin",
					      "thread.end", "syscall", "syscall.return" };

	for (size_t head = 0; head < G_N_ELEMENTS(heads); head++)
		for (size_t event = 0; event < G_N_ELEMENTS(events); event++)
			form_table_add(
				table,
				arena_printf(table->arena, "%s.%s", heads[head], events[event]),
				(int64_t)event, 0);
}

static void find_sites(struct site_request *request, GError **error)
{
	const struct watch by_id = { .pid = (int32_t)point_number(request->point, "process", 0) };
	const probed_file_list files = point_text(request->point, "process") ?
					       find_probed_files(request, error) :
					       (probed_file_list){ 0 };

	if (!point_text(request->point, "process"))
		site_request_add(request, request->point, &by_id, sizeof(by_id));
	LIST_FOR_EACH(file, files)
		site_request_add(request, file.point, &(struct watch){ .program = file.binary },
				 sizeof(struct watch));
	LIST_FOR_EACH(site, request->sites)
		site->context = site->parameters[0] >= FIRST_SYSCALL_EVENT ? CONTEXT_TASK :
									     CONTEXT_ANYTHING;
}

static void fill_scope(struct compilation *compilation, const struct probe_site *site,
		       struct site_scope *scope)
{
	struct arena *arena = compilation->arena;

	if (site->parameters[0] < FIRST_SYSCALL_EVENT)
		return;
	site_scope_add_word(arena, scope, "syscall", ctype_long(), 0);
	for (int64_t i = 1; i <= SPILE_SYSCALL_ARGUMENTS; i++)
		site_scope_add_word(arena, scope, arena_printf(arena, "arg%" PRId64, i),
				    ctype_long(), i);
	if (site->parameters[0] == RETURN_EVENT) {
		site_scope_add_word(arena, scope, "return", ctype_long(),
				    1 + SPILE_SYSCALL_ARGUMENTS);
		scope->variables.result = scope->variables.all.items[--scope->variables.all.count];
		scope->has_result = true;
	}
}

static const char *c_details(struct compilation *compilation,
			     const struct program *program G_GNUC_UNUSED,
			     const struct probe_site *site)
{
	return arena_printf(
		compilation->arena, "(const struct spile_task_details){ %s, %" PRId64 " }",
		c_watch(compilation, *(const struct watch *)site->data), site->parameters[0]);
}

const struct provider task_provider = {
	.runtime_symbol = "spile_task_provider",
	.context = CONTEXT_ANYTHING,
	.fires_concurrently = true,
	.interrupts_programs = true,
	.add_forms = add_forms,
	.find_sites = find_sites,
	.fill_scope = fill_scope,
	.c_details = c_details,
};
