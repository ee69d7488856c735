// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/dwarf/source.h"

#include "lib/dwarf/signature.h"
#include "lib/elf/go_binary.h"
#include "lib/elf/overloads.h"

static bool is_cxx(Dwarf_Die *die)
{
	Dwarf_Die unit;
	const int language = dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;

	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

static const char *name_of(struct binary *binary, Dwarf_Die *function)
{
	Dwarf_Die declaration = function_declaration(function);
	const char *symbol = function_linkage_name(function);

	/* What other files can see has a linkage name, unless it is extern "C". */
	if (!is_mangled(symbol) && (!dwarf_diename(function) || !is_cxx(&declaration) ||
				    die_flag(function, DW_AT_external)))
		return dwarf_diename(function);
	if (!is_mangled(symbol) && dwarf_tag(function) == DW_TAG_subprogram)
		symbol = function_symbol_at(binary, function,
					    die_entry_pc(function) + binary->dwarf_bias);
	if (is_mangled(symbol))
		return distinct_name_of_symbol(binary, symbol);

	g_autofree char *name = function_signature(function, 0);
	g_autofree char *signature = function_signature(function, SIGNATURE_HAS_PARAMETERS);

	return distinct_name(binary, name, signature);
}

/*
 * Adds the calls that are inlined in `scope` at the address, the innermost first. `place` comes
 * with the address's own line, and is left with the line of `scope` that leads there.
 */
static void add_inlined(struct binary *binary, Dwarf_Die *scope, Dwarf_Addr address,
			struct source_place *place, source_list *places, uint32_t depth)
{
	FOR_EACH_CHILD(child, scope) {
		const int tag = dwarf_tag(&child);

		if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
		    depth > DEEPEST_DIE || dwarf_haspc(&child, address) <= 0)
			continue;
		add_inlined(binary, &child, address, place, places, depth + 1);
		if (tag == DW_TAG_inlined_subroutine) {
			const char *file = die_file_in(&child, DW_AT_call_file);

			place->function = name_of(binary, &child);
			LIST_APPEND(binary->arena, *places, *place);
			*place = (struct source_place){ NULL, *file ? file : NULL,
							(uint32_t)die_number(&child,
									     DW_AT_call_line, 0) };
		}
		return;
	}
}

static source_list go_source_at(struct binary *binary, uint64_t address)
{
	const struct go_table *table = binary_go_table(binary);
	const go_frame_list frames =
		table ? go_frames_at(table, address, binary->arena) : (go_frame_list){ 0 };
	source_list places = { 0 };

	LIST_FOR_EACH(frame, frames)
		LIST_APPEND(binary->arena, places,
			    ((struct source_place){ frame.function, frame.file, frame.line }));
	return places;
}

source_list binary_source_at(struct binary *binary, uint64_t address)
{
	source_list places = { 0 };
	Dwarf_Die unit, function;
	int number = 0;

	if (!binary_has_dwarf(binary) || !unit_die_at(binary, address - binary->dwarf_bias, &unit))
		return go_source_at(binary, address);
	address -= binary->dwarf_bias;

	Dwarf_Line *line = unit_line_at(&unit, address);
	struct source_place place = { .file = !dwarf_lineno(line, &number) && number ?
						      dwarf_linesrc(line, NULL, NULL) :
						      NULL };

	place.line = (uint32_t)number;
	if (function_die_at(&unit, address, &function)) {
		add_inlined(binary, &function, address, &place, &places, 0);
		place.function = name_of(binary, &function);
	}
	LIST_APPEND(binary->arena, places, place);
	return places;
}
