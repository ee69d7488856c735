// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/elab/program.h"

#include "translator/syntax/printer.h"
#include "translator/syntax/walk.h"

void program_walk(struct program *program, struct walker *walker)
{
	LIST_FOR_EACH(handler, program->handlers)
		walk_stmt(walker, &handler->routine.body);
	LIST_FOR_EACH(function, program->functions)
		walk_stmt(walker, &function->routine.body);
}

static void print_locals(GString *out, const struct routine *routine)
{
	LIST_FOR_EACH(local, routine->locals)
		if (local->type != TYPE_UNKNOWN)
			g_string_append_printf(out, "# local %s:%s\n", local->name,
					       type_keyword(local->type));
}

void program_print(GString *out, const struct program *program)
{
	LIST_FOR_EACH(global, program->globals) {
		print_global(out, global);
		g_string_append_printf(out, " # %s", type_keyword(global->type));
		for (uint32_t i = 0; i < global->key_count; i++)
			g_string_append_printf(out, "%s%s", i ? ", " : " by ",
					       type_keyword(global->key_types[i]));
		g_string_append_c(out, '\n');
	}
	LIST_FOR_EACH(function, program->functions) {
		print_locals(out, &function->routine);
		print_function(out, function);
	}
	LIST_FOR_EACH(handler, program->handlers) {
		g_string_append(out, handler->is_for_entry ? "# at the call's entry\n" : "");
		print_locals(out, &handler->routine);
		for (uint32_t i = 0; i < handler->sites.count; i++)
			g_string_append_printf(out, "%s%s", i ? ",\n      " : "probe ",
					       handler->sites.items[i]->name);
		g_string_append_c(out, ' ');
		print_block(out, handler->routine.body, 0);
		g_string_append_c(out, '\n');
	}
}
