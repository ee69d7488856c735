// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The PLT has no symbols. A stub is named by the relocation of the GOT slot that it jumps through.
 */
#include "lib/elf/plt.h"

#include <gelf.h>
#include <inttypes.h>
#include <string.h>

/* Adds the names of the code at an address: those of its IFUNCs, or else those of the others. */
static void add_names_at(struct binary *binary, uint64_t address, bool of_ifuncs,
			 string_list *names)
{
	const symbol_list symbols = binary_symbols(binary);

	for (uint32_t i = symbols_up_to(symbols, address - 1);
	     i < symbols.count && symbols.items[i].address == address; i++)
		if (symbols.items[i].is_indirect == of_ifuncs)
			LIST_APPEND(binary->arena, *names, symbols.items[i].name);
}

/* An IRELATIVE relocation has no symbol. Its addend is the address of the IFUNC's resolver. */
static string_list names_of_resolver(struct binary *binary, uint64_t resolver)
{
	string_list names = { 0 };

	add_names_at(binary, resolver, true, &names);
	if (!names.count)
		LIST_APPEND(binary->arena, names,
			    arena_printf(binary->arena, "ifunc_%#" PRIx64, resolver));
	return names;
}

static string_list names_of_target(struct binary *binary, Elf_Scn *symbols,
				   const GElf_Rela *relocation)
{
	const struct arch_plt *plt = &binary->arch->plt;
	const uint64_t type = GELF_R_TYPE(relocation->r_info);
	string_list names = { 0 };
	GElf_Shdr header;
	GElf_Sym symbol;

	if (type == plt->irelative)
		return names_of_resolver(binary, (uint64_t)relocation->r_addend);
	if ((type != plt->jump_slot && type != plt->glob_dat) || !gelf_getshdr(symbols, &header) ||
	    !gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation->r_info),
			 &symbol) ||
	    GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
		return names;

	const char *name = elf_strptr(binary->elf, header.sh_link, symbol.st_name);

	if (name && *name)
		LIST_APPEND(binary->arena, names, name);
	return names;
}

got_slot_list got_slots_of(struct binary *binary)
{
	got_slot_list slots = { 0 };
	GElf_Rela relocation;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
		    !(header.sh_flags & SHF_ALLOC))
			continue;

		Elf_Scn *symbols = elf_getscn(binary->elf, header.sh_link);

		for (int i = 0; gelf_getrela(elf_getdata(section, NULL), i, &relocation); i++) {
			const struct got_slot slot = {
				relocation.r_offset, names_of_target(binary, symbols, &relocation)
			};

			if (slot.names.count)
				LIST_APPEND(binary->arena, slots, slot);
		}
	}
	return slots;
}

/* When a program takes an IFUNC's address, lld moves the IFUNC's symbol onto its stub. */
static struct plt_stub make_stub(struct binary *binary, uint64_t address, struct got_slot slot)
{
	string_list own_names = { 0 };

	if (g_str_has_prefix(slot.names.items[0], "ifunc_0x"))
		add_names_at(binary, address, false, &own_names);
	if (own_names.count)
		slot.names = own_names;
	return (struct plt_stub){ address, slot };
}

plt_stub_list plt_stubs_of(struct binary *binary)
{
	const struct arch_plt *plt = &binary->arch->plt;
	const got_slot_list slots = got_slots_of(binary);
	g_autoptr(GHashTable) by_address = g_hash_table_new(NULL, NULL);
	plt_stub_list stubs = { 0 };
	struct section section;

	for (uint32_t i = 0; i < slots.count; i++)
		g_hash_table_insert(by_address, GSIZE_TO_POINTER(slots.items[i].address),
				    &slots.items[i]);
	for (const char *const *holder = plt->sections; *holder; holder++) {
		if (!binary_section_named(binary, *holder, &section) || !section.bytes)
			continue;
		for (uint64_t offset = 0; offset < section.size; offset += plt->stub_alignment) {
			const uint64_t address = section.address + offset;
			const struct got_slot *slot = g_hash_table_lookup(
				by_address,
				GSIZE_TO_POINTER(plt->slot_of(section.bytes + offset,
							      section.size - offset, address)));

			if (slot)
				LIST_APPEND(binary->arena, stubs,
					    make_stub(binary, address, *slot));
		}
	}
	return stubs;
}

uint64_t got_slot_own_function(struct binary *binary, uint64_t slot)
{
	if (!binary->got_slots) {
		const got_slot_list read = got_slots_of(binary);

		binary->got_slots = arena_copy(binary->arena, &read, sizeof(read));
	}
	LIST_FOR_EACH(each, *binary->got_slots) {
		const struct symbol *symbol =
			each.address == slot ? binary_find_symbol(binary, each.names.items[0]) :
					       NULL;

		if (symbol && symbol->is_code && symbol->is_global && !symbol->is_indirect)
			return symbol->address;
	}
	return 0;
}
