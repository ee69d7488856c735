// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The PLT has no symbols. A stub is named by the relocation of the GOT slot that it jumps through.
 */
#include "lib/elf/marks.h"

#include <gelf.h>
#include <string.h>

/* Returns a table from the address of each slot to the name of the function that goes there. */
static GHashTable *read_slots(Elf *elf)
{
	GHashTable *slots = g_hash_table_new(NULL, NULL);
	GElf_Shdr header, symbols_header;
	GElf_Rela relocation;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		Elf_Scn *symbols = gelf_getshdr(section, &header) && header.sh_type == SHT_RELA ?
					   elf_getscn(elf, header.sh_link) :
					   NULL;

		for (int i = 0; symbols && gelf_getshdr(symbols, &symbols_header) &&
				gelf_getrela(elf_getdata(section, NULL), i, &relocation);
		     i++)
			if (gelf_getsym(elf_getdata(symbols, NULL),
					(int)GELF_R_SYM(relocation.r_info), &symbol) &&
			    symbol.st_name)
				g_hash_table_insert(
					slots, GSIZE_TO_POINTER(relocation.r_offset),
					elf_strptr(elf, symbols_header.sh_link, symbol.st_name));
	}
	return slots;
}

mark_list plt_stubs_of(struct binary *binary)
{
	const struct arch_plt *plt = &binary->arch->plt;
	g_autoptr(GHashTable) slots = read_slots(binary->elf);
	struct section section;
	mark_list stubs = { 0 };

	for (const char *const *holder = plt->sections; *holder; holder++) {
		if (!binary_section_named(binary, *holder, &section) || !section.bytes)
			continue;
		for (uint64_t offset = 0; offset < section.size; offset += plt->stub_alignment) {
			const uint64_t slot =
				plt->slot_of(section.bytes + offset, section.size - offset,
					     section.address + offset);
			const char *name = g_hash_table_lookup(slots, GSIZE_TO_POINTER(slot));

			if (name)
				LIST_APPEND(binary->arena, stubs,
					    ((struct mark){ .name = name,
							    .address = section.address + offset }));
		}
	}
	return stubs;
}
