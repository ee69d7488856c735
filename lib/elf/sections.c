// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/binary.h"

#include <elfutils/libdwfl.h>
#include <string.h>

static bool describe(Elf *elf, Elf_Scn *at, struct section *section, bool *is_loaded)
{
	GElf_Shdr header;
	size_t names;

	if (!gelf_getshdr(at, &header) || elf_getshdrstrndx(elf, &names))
		return false;
	*is_loaded = header.sh_flags & SHF_ALLOC && !(header.sh_flags & SHF_TLS);
	*section = (struct section){
		.name = elf_strptr(elf, names, header.sh_name) ?: "",
		.address = header.sh_addr,
		.size = header.sh_size,
		.file_offset = header.sh_offset,
		.number = elf_ndxscn(at),
		.is_code = header.sh_flags & SHF_EXECINSTR,
	};
	return true;
}

/* Finds a section by its name, or by an address if the name is NULL. */
static bool find_section(struct binary *binary, const char *name, uint64_t address,
			 struct section *section)
{
	bool is_loaded;

	for (Elf_Scn *at = NULL; binary->elf && (at = elf_nextscn(binary->elf, at));) {
		if (!describe(binary->elf, at, section, &is_loaded) ||
		    (name ? strcmp(section->name, name) != 0 :
			    !is_loaded || address - section->address >= section->size))
			continue;

		const Elf_Data *data = elf_getdata(at, NULL);

		section->bytes = data && data->d_size == section->size ? data->d_buf : NULL;
		return true;
	}
	return false;
}

bool binary_section_named(struct binary *binary, const char *name, struct section *section)
{
	return find_section(binary, name, 0, section);
}

bool binary_section_at(struct binary *binary, uint64_t address, struct section *section)
{
	return find_section(binary, NULL, address, section);
}

/* A module is not linked yet, so each pointer in it is 0, and a relocation gives its value. */
static uint64_t read_relocation(struct binary *binary, const struct section *section,
				uint64_t offset)
{
	GElf_Shdr header;
	GElf_Rela relocation;
	GElf_Addr target;
	GElf_Sym symbol;

	for (Elf_Scn *at = NULL; (at = elf_nextscn(binary->elf, at));) {
		if (!gelf_getshdr(at, &header) || header.sh_type != SHT_RELA ||
		    header.sh_info != section->number)
			continue;

		Elf_Data *symbols = elf_getdata(elf_getscn(binary->elf, header.sh_link), NULL);

		for (int i = 0; gelf_getrela(elf_getdata(at, NULL), i, &relocation); i++) {
			if (relocation.r_offset != offset ||
			    !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol) ||
			    !symbol.st_shndx ||
			    !gelf_getshdr(elf_getscn(binary->elf, symbol.st_shndx), &header))
				continue;
			target = header.sh_addr + symbol.st_value;
			return target + (uint64_t)relocation.r_addend;
		}
	}
	return 0;
}

uint64_t binary_read_pointer(struct binary *binary, uint64_t address)
{
	struct section section;
	uint64_t pointer = 0;

	if (!binary_section_at(binary, address, &section) || !section.bytes ||
	    section.address + section.size - address < sizeof(pointer))
		return 0;
	memcpy(&pointer, section.bytes + (address - section.address), sizeof(pointer));
	return !pointer && binary->kind == BINARY_MODULE ?
		       read_relocation(binary, &section, address - section.address) :
		       pointer;
}

const char *binary_read_string(struct binary *binary, uint64_t address)
{
	struct section section;

	if (!address || !binary_section_at(binary, address, &section) || !section.bytes)
		return NULL;

	const char *text = (const char *)section.bytes + (address - section.address);

	return memchr(text, '\0', section.address + section.size - address) ? text : NULL;
}

uint64_t binary_entry_point(struct binary *binary)
{
	GElf_Ehdr header;

	return gelf_getehdr(binary->elf, &header) ? header.e_entry : 0;
}

uint64_t binary_first_address(struct binary *binary)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			return segment.p_vaddr - segment.p_offset;
	return 0;
}

/* A debug file's segments keep their addresses and their sizes in memory, but hold no bytes. */
static void read_segments(struct binary *binary)
{
	GElf_Phdr segment;

	for (int i = 0; !binary->segments_read && gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			LIST_APPEND(binary->arena, binary->segments,
				    ((struct code_segment){ segment.p_vaddr, segment.p_offset,
							    binary->is_debug_file ?
								    segment.p_memsz :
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
