// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/loading.h"

#include <elfutils/libdwfl.h>
#include <fnmatch.h>
#include <string.h>

bool binary_find_segment(struct binary *binary, uint32_t type, GElf_Phdr *segment)
{
	for (int i = 0; gelf_getphdr(binary->elf, i, segment); i++)
		if (segment->p_type == type)
			return true;
	return false;
}

const char *binary_interpreter(struct binary *binary)
{
	GElf_Phdr segment;

	return binary_find_segment(binary, PT_INTERP, &segment) ?
		       binary_read_string(binary, segment.p_vaddr) :
		       NULL;
}

/* Finds the next dynamic entry with the tag, from `*index` on, and moves past it. */
static bool next_entry(struct binary *binary, int64_t tag, int *index, uint64_t *value)
{
	struct section section;
	Elf_Data *data = binary_section_named(binary, ".dynamic", &section) ?
				 elf_getdata(elf_getscn(binary->elf, section.number), NULL) :
				 NULL;
	GElf_Dyn entry;

	while (data && gelf_getdyn(data, (*index)++, &entry) && entry.d_tag != DT_NULL) {
		*value = entry.d_un.d_val;
		if (entry.d_tag == tag)
			return true;
	}
	return false;
}

static bool find_entry(struct binary *binary, int64_t tag, uint64_t *value)
{
	return next_entry(binary, tag, &(int){ 0 }, value);
}

/* Older linkers do not set DF_1_PIE, but all give a program, and no library, a DT_DEBUG. */
bool binary_is_program(struct binary *binary)
{
	GElf_Ehdr header;
	uint64_t value;

	return (gelf_getehdr(binary->elf, &header) && header.e_type == ET_EXEC) ||
	       (find_entry(binary, DT_FLAGS_1, &value) && value & DF_1_PIE) ||
	       find_entry(binary, DT_DEBUG, &value);
}

bool binary_needs(struct binary *binary, const char *pattern)
{
	uint64_t strings, offset;

	if (!find_entry(binary, DT_STRTAB, &strings))
		return false;
	for (int index = 0; next_entry(binary, DT_NEEDED, &index, &offset);)
		if (!fnmatch(pattern, binary_read_string(binary, strings + offset) ?: "", 0))
			return true;
	return false;
}

struct loaded_build_id binary_loaded_build_id(struct binary *binary)
{
	struct loaded_build_id id = { 0 };
	const unsigned char *bytes;
	GElf_Addr address;

	if (dwfl_module_build_id(binary->module, &bytes, &address) >= (int)sizeof(id.word)) {
		id.address = address;
		memcpy(&id.word, bytes, sizeof(id.word));
	}
	return id;
}

uint64_t binary_variable_slot(struct binary *binary, uint64_t address)
{
	GElf_Rela relocation;
	GElf_Shdr header;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
		    !(header.sh_flags & SHF_ALLOC))
			continue;

		Elf_Data *relocations = elf_getdata(section, NULL),
			 *symbols = elf_getdata(elf_getscn(binary->elf, header.sh_link), NULL);

		for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
			if (GELF_R_TYPE(relocation.r_info) == binary->arch->plt.glob_dat &&
			    gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol) &&
			    symbol.st_shndx != SHN_UNDEF && symbol.st_value == address &&
			    symbol.st_size)
				return relocation.r_offset;
	}
	return 0;
}

bool binary_find_tls_symbol(struct binary *binary, const char *name, struct symbol *found)
{
	const int count = binary->kind == BINARY_USER ? dwfl_module_getsymtab(binary->module) : 0;
	const size_t length = strlen(name);

	for (int i = 1; i < count; i++) {
		GElf_Sym raw;
		GElf_Addr address;
		const char *text = dwfl_module_getsym_info(binary->module, i, &raw, &address, NULL,
							   NULL, NULL);

		if (text && GELF_ST_TYPE(raw.st_info) == STT_TLS && raw.st_shndx != SHN_UNDEF &&
		    strcspn(text, "@") == length && !strncmp(text, name, length)) {
			*found = (struct symbol){ name, raw.st_value, .size = raw.st_size };
			return true;
		}
	}
	return false;
}
