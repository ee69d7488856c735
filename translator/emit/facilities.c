// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Chooses the script's facilities: the optional parts of the runtime that last for the whole run,
 * such as the unwinder. Only those that the script's table names are linked into the module.
 */
#include "runtime/common/stack.h"
#include "translator/emit/emitter.h"
#include "translator/providers/provider.h"

static bool searches_for_functions(const struct program *program)
{
	LIST_FOR_EACH(site, program->sites)
		if (site->provider == &search_provider)
			return true;
	return false;
}

static uint32_t traits_in_use(const struct program *program)
{
	bool interrupts_programs = false;
	uint32_t traits = 0;

	LIST_FOR_EACH(function, program->functions)
		traits |= function_traits(function);
	LIST_FOR_EACH(site, program->sites)
		interrupts_programs |= site->provider->interrupts_programs;
	/* Naming the probed place takes a program's symbols only if a probe can fire there. */
	if (traits & TRAIT_PROBED_PROGRAM && interrupts_programs)
		traits |= TRAIT_USER_STACK | TRAIT_SYMBOLS;
	/* The unwinder's tracking of mapped files is what tells the search of each. */
	if (searches_for_functions(program))
		traits |= TRAIT_USER_STACK;
	/* Addresses are remembered only where they are also looked up. */
	if (traits & TRAIT_GIVES_ADDRESSES && traits & TRAIT_TAKES_ADDRESSES)
		traits |= TRAIT_STACK_TABLE;
	return traits;
}

void emit_facilities(struct module_writer *module, GString *fields)
{
	const uint32_t traits = traits_in_use(module->program);
	const bool in_user = traits & TRAIT_USER_STACK;
	const uint32_t needs = (in_user ? SPILE_NEEDS_FRAME_DATA : 0) |
			       (traits & TRAIT_SYMBOLS ? SPILE_NEEDS_SYMBOLS : 0) |
			       (traits & TRAIT_LINES ? SPILE_NEEDS_LINES : 0) |
			       (traits & TRAIT_KERNEL_LINES ? SPILE_NEEDS_KERNEL_LINES : 0) |
			       (traits & TRAIT_PROFILES ? SPILE_NEEDS_PROFILES : 0) |
			       (traits & TRAIT_TIMELINE ? SPILE_NEEDS_TIMELINE : 0) |
			       (traits & TRAIT_PYTHON ? SPILE_NEEDS_PYTHON : 0) |
			       (traits & TRAIT_PYTHON ? SPILE_NEEDS_PYTHON_OBJECTS : 0);
	const struct {
		const char *name;
		bool is_used;
	} facilities[] = {
		{ "module_watcher", module->compilation->addresses.anchors.count },
		{ "target_family", traits & TRAIT_FOLLOWS_TARGET },
		{ "clock", traits & TRAIT_READS_CLOCK },
		{ "stacks", traits & (TRAIT_STACK | TRAIT_USER_STACK | TRAIT_STACK_TABLE) },
		{ "stack_table", traits & TRAIT_STACK_TABLE },
		{ "user_stacks", in_user },
		{ "function_search", searches_for_functions(module->program) },
		{ "python_stacks", traits & TRAIT_PYTHON },
		{ "profiles", traits & TRAIT_PROFILES },
		{ "guru_heap", module_has_embedded(module) },
		{ "kernel_lines", !in_user && traits & TRAIT_KERNEL_LINES },
	};

	g_string_append_printf(
		fields,
		"\t.takes_user_stacks = %d,\n\t.facilities = (const struct spile_facility *const[]){ ",
		in_user);
	for (size_t i = 0; i < G_N_ELEMENTS(facilities); i++)
		if (facilities[i].is_used)
			g_string_append_printf(fields, "&spile_%s, ", facilities[i].name);
	g_string_append(fields, "NULL },\n");
	if (needs)
		add_metadata(module, SPILE_KEY_STACK_NEEDS,
			     arena_printf(module->arena, "%u", needs));
}
