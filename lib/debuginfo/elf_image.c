#include "lib/debuginfo/elf_image.h"

#include <gelf.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

static Elf *open_image(GBytes *image)
{
	elf_version(EV_CURRENT);
	return elf_memory((char *)g_bytes_get_data(image, NULL), g_bytes_get_size(image));
}

static Elf_Scn *find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
		    !g_strcmp0(elf_strptr(elf, names, header->sh_name), name))
			return section;
	return NULL;
}

GBytes *elf_image_section(GBytes *image, const char *name)
{
	g_autoptr(Elf) elf = open_image(image);
	GElf_Shdr header;

	if (!find_section(elf, name, &header) ||
	    !g_bytes_get_region(image, 1, header.sh_offset, header.sh_size))
		return NULL;
	return g_bytes_new_from_bytes(image, header.sh_offset, header.sh_size);
}

GPtrArray *elf_image_imports(GBytes *image)
{
	GPtrArray *imports = g_ptr_array_new();
	g_autoptr(Elf) elf = open_image(image);
	GElf_Shdr header;
	Elf_Scn *section = find_section(elf, ".symtab", &header);
	Elf_Data *symbols = section ? elf_getdata(section, NULL) : NULL;
	GElf_Sym symbol;

	for (int i = 1; symbols && gelf_getsym(symbols, i, &symbol); i++) {
		char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

		if (symbol.st_shndx == SHN_UNDEF && name && *name)
			g_ptr_array_add(imports, name);
	}
	return imports;
}
