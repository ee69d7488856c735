// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/go_binary.h"

#include <gelf.h>
#include <string.h>

enum {
	/* Each lookup of an address goes through the regions. A linker makes about thirty. */
	MOST_REGIONS = 256
};

bool binary_is_go(struct binary *binary)
{
	struct section section;

	/* An external linker merges the table's section, and the build id can be left out. */
	return binary->kind == BINARY_USER &&
	       (binary_section_named(binary, ".noptrdata", &section) ||
		binary_section_named(binary, ".gopclntab", &section));
}

/* Writable regions are copies, so that relocations can be applied to them. */
static go_region_list read_regions(struct binary *binary)
{
	go_region_list regions = { 0 };
	size_t room = 0;
	GElf_Shdr header;

	elf_rawfile(binary->elf, &room);
	for (Elf_Scn *at = NULL;
	     regions.count < MOST_REGIONS && (at = elf_nextscn(binary->elf, at));) {
		const Elf_Data *data = gelf_getshdr(at, &header) && header.sh_flags & SHF_ALLOC &&
						       header.sh_type == SHT_PROGBITS ?
					       elf_getdata(at, NULL) :
					       NULL;

		/*
		 * Sections that overlap in the file could otherwise ask for any amount of memory.
		 */
		if (!data || !data->d_buf || data->d_size > room)
			continue;
		room -= data->d_size;

		const bool is_writable = header.sh_flags & SHF_WRITE;

		LIST_APPEND(
			binary->arena, regions,
			((struct go_region){
				header.sh_addr, data->d_size,
				is_writable ? arena_copy(binary->arena, data->d_buf, data->d_size) :
					      data->d_buf,
				header.sh_flags & SHF_EXECINSTR, is_writable }));
	}
	return regions;
}

static void store_pointer(go_region_list regions, uint64_t address, uint64_t pointer)
{
	LIST_FOR_EACH(region, regions)
		if (region.is_writable && region.size >= sizeof(pointer) &&
		    address - region.address <= region.size - sizeof(pointer))
			memcpy((uint8_t *)region.bytes + (address - region.address), &pointer,
			       sizeof(pointer));
}

/* Some linkers leave a position-independent program's pointers 0, for the loader to fill in. */
static void relocate(struct binary *binary, go_region_list regions)
{
	GElf_Shdr header;
	GElf_Rela relocation;

	for (Elf_Scn *at = NULL; (at = elf_nextscn(binary->elf, at));) {
		if (!gelf_getshdr(at, &header) || header.sh_type != SHT_RELA ||
		    !(header.sh_flags & SHF_ALLOC))
			continue;

		Elf_Data *relocations = elf_getdata(at, NULL);
		Elf_Data *symbols = elf_getdata(elf_getscn(binary->elf, header.sh_link), NULL);

		for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
			GElf_Sym symbol = { 0 };

			gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol);
			store_pointer(regions, relocation.r_offset,
				      symbol.st_value + (uint64_t)relocation.r_addend);
		}
	}
}

const struct go_table *binary_go_table(struct binary *binary)
{
	struct section section;

	if (binary->go_table_tried)
		return binary->go_table;
	binary->go_table_tried = true;
	if (!binary_is_go(binary))
		return NULL;

	const go_region_list regions = read_regions(binary);

	relocate(binary, regions);
	binary->go_table = go_table_find(
		binary->arena, regions,
		binary_section_named(binary, ".gopclntab", &section) ? section.address : 0);
	return binary->go_table;
}

bool binary_has_go_at(struct binary *binary, uint64_t address)
{
	const struct go_table *table = binary_go_table(binary);
	struct go_function function;

	return table && go_function_at(table, address, &function);
}

void binary_add_go_symbols(struct binary *binary, symbol_list *symbols)
{
	struct go_function function;

	/* This marks the start of Go's code. It is local, so the dynamic symbols never have it. */
	LIST_FOR_EACH(symbol, *symbols)
		if (!strcmp(symbol.name, "runtime.text"))
			return;

	const struct go_table *table = binary_go_table(binary);

	for (uint32_t i = 0; table && i < go_table_function_count(table); i++)
		if (go_function_numbered(table, i, &function))
			LIST_APPEND(binary->arena, *symbols,
				    ((struct symbol){ function.name, function.start,
						      function.end - function.start,
						      .is_code = true, .is_global = true }));
}
