// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/dwarf/source.h"

#include "lib/dwarf/die.h"

static const char *name_of(struct arena *arena, Dwarf_Die *function)
{
	Dwarf_Attribute linkage;
	g_autofree char *demangled = demangle(
		dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &linkage)));

	return demangled ? arena_strdup(arena, demangled) : dwarf_diename(function);
}

/*
 * Adds the calls that are inlined in `scope` at the address, the innermost first. `place` comes
 * with the address's own line, and is left with the line of `scope` that leads there.
 */
static void add_inlined(struct arena *arena, Dwarf_Die *scope, Dwarf_Addr address,
			struct source_place *place, source_list *places, uint32_t depth)
{
	FOR_EACH_CHILD(child, scope) {
		const int tag = dwarf_tag(&child);

		if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
		    depth > DEEPEST_DIE || dwarf_haspc(&child, address) <= 0)
			continue;
		add_inlined(arena, &child, address, place, places, depth + 1);
		if (tag == DW_TAG_inlined_subroutine) {
			const char *file = die_file_in(&child, DW_AT_call_file);

			place->function = name_of(arena, &child);
			LIST_APPEND(arena, *places, *place);
			*place = (struct source_place){ NULL, *file ? file : NULL,
							(uint32_t)die_number(&child,
									     DW_AT_call_line, 0) };
		}
		return;
	}
}

source_list binary_source_at(struct binary *binary, uint64_t address)
{
	source_list places = { 0 };
	Dwarf_Die unit, function;
	int number = 0;

	if (!binary_has_dwarf(binary) || !unit_die_at(binary, address - binary->dwarf_bias, &unit))
		return places;
	address -= binary->dwarf_bias;

	Dwarf_Line *line = unit_line_at(&unit, address);
	struct source_place place = { .file = !dwarf_lineno(line, &number) && number ?
						      dwarf_linesrc(line, NULL, NULL) :
						      NULL };

	place.line = (uint32_t)number;
	if (function_die_at(&unit, address, &function)) {
		add_inlined(binary->arena, &function, address, &place, &places, 0);
		place.function = name_of(binary->arena, &function);
	}
	LIST_APPEND(binary->arena, places, place);
	return places;
}
