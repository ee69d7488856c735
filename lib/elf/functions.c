// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/functions.h"

#include "lib/dwarf/dwarf_entry.h"
#include "lib/elf/marks.h"

#include <gelf.h>
#include <string.h>

enum {
	STUB_SIZE = 16
};

static void read_segments(struct binary *binary)
{
	GElf_Phdr segment;

	for (int i = 0; !binary->segments_read && gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			LIST_APPEND(binary->arena, binary->segments,
				    ((struct code_segment){ segment.p_vaddr, segment.p_offset,
							    segment.p_filesz }));
	binary->segments_read = true;
}

bool binary_offset_of(struct binary *binary, uint64_t address, uint64_t *offset)
{
	read_segments(binary);
	LIST_FOR_EACH(segment, binary->segments) {
		*offset = address - segment.address + segment.offset;
		if (address - segment.address <= segment.size)
			return true;
	}
	return false;
}

bool binary_address_of(struct binary *binary, uint64_t offset, uint64_t *address)
{
	read_segments(binary);
	LIST_FOR_EACH(segment, binary->segments) {
		*address = offset - segment.offset + segment.address;
		if (offset - segment.offset <= segment.size)
			return true;
	}
	return false;
}

static int compare_addresses(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

/* Assembly often gives its functions no size, and then one runs on to the next or to its section's
 * end. */
static uint64_t guess_size(struct binary *binary, const struct symbol *symbol,
			   const struct symbol *next)
{
	struct section section;

	if (!binary_section_at(binary, symbol->address, &section) || !section.is_code)
		return 0;
	return MIN(section.address + section.size, next ? next->address : UINT64_MAX) -
	       symbol->address;
}

symbol_list binary_functions(struct binary *binary)
{
	if (binary->functions_read)
		return binary->functions;

	const symbol_list symbols = binary_symbols(binary);
	const mark_list stubs = plt_stubs_of(binary);
	uint64_t covered = 0, offset;

	binary->functions_read = true;
	for (uint32_t i = 0, next = 0; i < symbols.count; i = next) {
		struct symbol symbol = symbols.items[i];

		for (; next < symbols.count && symbols.items[next].address == symbol.address;
		     next++)
			symbol = symbol.size || !symbols.items[next].size ? symbol :
									    symbols.items[next];
		if (symbol.address < covered || !binary_offset_of(binary, symbol.address, &offset))
			continue;
		symbol.size =
			symbol.size ?:
				      guess_size(binary, &symbol,
						 next < symbols.count ? &symbols.items[next] : NULL);
		covered = symbol.address + symbol.size;
		if (symbol.size)
			LIST_APPEND(binary->arena, binary->functions, symbol);
	}
	LIST_FOR_EACH(stub, stubs)
		LIST_APPEND(binary->arena, binary->functions,
			    ((struct symbol){ arena_printf(binary->arena, "%s@plt", stub.name),
					      stub.address, STUB_SIZE, .is_code = true }));
	if (stubs.count)
		qsort(binary->functions.items, binary->functions.count, sizeof(struct symbol),
		      compare_addresses);
	return binary->functions;
}

const struct symbol *binary_function_at(struct binary *binary, uint64_t address)
{
	const symbol_list functions = binary_functions(binary);
	const uint32_t below = symbols_up_to(functions, address);
	const struct symbol *function = below ? &functions.items[below - 1] : NULL;

	return function && address - function->address < function->size ? function : NULL;
}

const char *readable_name(struct arena *arena, const char *symbol)
{
	g_autofree char *demangled = demangle(symbol);

	return demangled ? arena_strdup(arena, demangled) : symbol;
}

static const char *name_of(struct arena *arena, Dwarf_Die *function)
{
	Dwarf_Attribute linkage;
	g_autofree char *demangled = demangle(
		dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &linkage)));

	return demangled ? arena_strdup(arena, demangled) : dwarf_diename(function);
}

/* Adds the calls inlined in `scope`, and leaves in `place` the line of `scope` that leads there. */
static void add_inlined(struct arena *arena, Dwarf_Die *scope, Dwarf_Addr address,
			struct source_place *place, source_list *places, uint32_t depth)
{
	FOR_EACH_CHILD(child, scope) {
		const int tag = dwarf_tag(&child);

		if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
		    depth > DEEPEST_ENTRY || dwarf_haspc(&child, address) <= 0)
			continue;
		add_inlined(arena, &child, address, place, places, depth + 1);
		if (tag == DW_TAG_inlined_subroutine) {
			const char *file = entry_file_in(&child, DW_AT_call_file);

			place->function = name_of(arena, &child);
			LIST_APPEND(arena, *places, *place);
			*place = (struct source_place){ NULL, *file ? file : NULL,
							(uint32_t)entry_number(
								&child, DW_AT_call_line, 0) };
		}
		return;
	}
}

source_list binary_source_at(struct binary *binary, uint64_t address)
{
	source_list places = { 0 };
	Dwarf_Die unit, function;
	int number = 0;

	if (!binary_has_dwarf(binary) ||
	    !entry_unit_at(binary, address - binary->dwarf_bias, &unit))
		return places;
	address -= binary->dwarf_bias;

	Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
	struct source_place place = { .file = !dwarf_lineno(line, &number) && number ?
						      dwarf_linesrc(line, NULL, NULL) :
						      NULL };

	place.line = (uint32_t)number;
	if (entry_function_at(&unit, address, &function)) {
		add_inlined(binary->arena, &function, address, &place, &places, 0);
		place.function = name_of(binary->arena, &function);
	}
	LIST_APPEND(binary->arena, places, place);
	return places;
}
