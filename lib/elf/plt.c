// SPDX-License-Identifier: GPL-2.0-or-later
/* A stub is known by the slot that it jumps through, and the slot by its relocation. */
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

/* The slot of the stub at `offset`, or 0 if no stub starts there. */
static uint64_t slot_of(const struct section *section, uint64_t offset)
{
	static const uint8_t end_branch[] = { 0xf3, 0x0f, 0x1e, 0xfa }, bound_prefix = 0xf2,
			     jump[] = { 0xff, 0x25 };
	uint8_t stub[16] = { 0 };
	int32_t distance;

	memcpy(stub, section->bytes + offset, MIN(sizeof(stub), section->size - offset));

	size_t at = memcmp(stub, end_branch, sizeof(end_branch)) ? 0 : sizeof(end_branch);

	at += stub[at] == bound_prefix;
	memcpy(&distance, stub + at + sizeof(jump), sizeof(distance));
	return memcmp(stub + at, jump, sizeof(jump)) ?
		       0 :
		       section->address + offset + at + sizeof(jump) + sizeof(distance) +
			       (uint64_t)distance;
}

mark_list plt_stubs_of(struct binary *binary)
{
	static const char *const names[] = { ".plt", ".plt.sec", ".plt.got" };
	enum {
		SMALLEST_STUB = 8
	};
	g_autoptr(GHashTable) slots = read_slots(binary->elf);
	struct section section;
	mark_list stubs = { 0 };

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		if (!binary_section_named(binary, names[i], &section) || !section.bytes)
			continue;
		for (uint64_t offset = 0; offset < section.size; offset += SMALLEST_STUB) {
			const char *name = g_hash_table_lookup(
				slots, GSIZE_TO_POINTER(slot_of(&section, offset)));

			if (name)
				LIST_APPEND(binary->arena, stubs,
					    ((struct mark){ .name = name,
							    .address = section.address + offset }));
		}
	}
	return stubs;
}
