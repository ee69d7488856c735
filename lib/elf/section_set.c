// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/elf/section_set.h"

#include <glib.h>
#include <string.h>

static const char section_names[DEBUG_SECTION_COUNT][sizeof(".debug_str_offsets")] = {
	[DEBUG_INFO] = ".debug_info",
	[DEBUG_TYPES] = ".debug_types",
	[DEBUG_ABBREV] = ".debug_abbrev",
	[DEBUG_STR] = ".debug_str",
	[DEBUG_STR_OFFSETS] = ".debug_str_offsets",
	[DEBUG_LOC] = ".debug_loc",
	[DEBUG_LOCLISTS] = ".debug_loclists",
	[DEBUG_RANGES] = ".debug_ranges",
	[DEBUG_RNGLISTS] = ".debug_rnglists",
	[DEBUG_ADDR] = ".debug_addr",
	[DEBUG_LINE] = ".debug_line",
	[DEBUG_LINE_STR] = ".debug_line_str",
	[DEBUG_CU_INDEX] = ".debug_cu_index",
	[DEBUG_TU_INDEX] = ".debug_tu_index",
};

struct byte_range byte_range_slice(struct byte_range whole, uint64_t offset, uint64_t size)
{
	if (offset >= whole.size)
		return (struct byte_range){ 0 };
	return (struct byte_range){ whole.bytes + offset, MIN(size, whole.size - offset) };
}

static const char *name_of(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
	size_t names;

	if (!gelf_getshdr(section, header) || elf_getshdrstrndx(elf, &names))
		return "";
	return elf_strptr(elf, names, header->sh_name) ?: "";
}

enum debug_section debug_section_kind(Elf *elf, Elf_Scn *section, bool is_split)
{
	GElf_Shdr header;
	const char *name = name_of(elf, section, &header);

	if (*name != '.')
		return DEBUG_SECTION_COUNT;
	name += g_str_has_prefix(name, ".z") ? strlen(".z") : strlen(".");
	for (enum debug_section kind = 0; kind < DEBUG_SECTION_COUNT; kind++) {
		const char *stem = section_names[kind] + strlen("."),
			   *suffix = is_split && kind < DEBUG_CU_INDEX ? ".dwo" : "";

		if (g_str_has_prefix(name, stem) && !strcmp(name + strlen(stem), suffix))
			return kind;
	}
	return DEBUG_SECTION_COUNT;
}

bool debug_section_read(Elf *elf, Elf_Scn *section, struct byte_range *contents)
{
	GElf_Shdr header = { 0 };

	/* GNU's older form is known only by its name, which stays once libdw has unpacked it. */
	if (g_str_has_prefix(name_of(elf, section, &header), ".z"))
		elf_compress_gnu(section, 0, 0);
	if (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0)
		return false;

	const Elf_Data *data = elf_getdata(section, NULL);

	if (data)
		*contents = (struct byte_range){ data->d_buf, data->d_buf ? data->d_size : 0 };
	return data;
}

/* An ELF file whose sections are all empty. */
struct empty_image {
	Elf64_Ehdr header;
	Elf64_Shdr null_section, names_section, sections[DEBUG_SECTION_COUNT];
	char names[sizeof(section_names)];
};

static struct empty_image *empty_image_create(Elf *like)
{
	struct empty_image *image = g_new0(struct empty_image, 1);
	GElf_Ehdr model = { 0 };

	gelf_getehdr(like, &model);
	image->header = (Elf64_Ehdr){ .e_type = ET_EXEC,
				      .e_machine = model.e_machine,
				      .e_version = EV_CURRENT,
				      .e_shoff = offsetof(struct empty_image, null_section),
				      .e_ehsize = sizeof(Elf64_Ehdr),
				      .e_shentsize = sizeof(Elf64_Shdr),
				      .e_shnum = 2 + DEBUG_SECTION_COUNT,
				      .e_shstrndx = 1 };
	memcpy(image->header.e_ident, model.e_ident, EI_NIDENT);
	image->names_section = (Elf64_Shdr){ .sh_name = sizeof(section_names) - 1,
					     .sh_type = SHT_STRTAB,
					     .sh_offset = offsetof(struct empty_image, names),
					     .sh_size = sizeof(section_names) };
	memcpy(image->names, section_names, sizeof(section_names));
	for (uint32_t kind = 0; kind < DEBUG_SECTION_COUNT; kind++)
		image->sections[kind] =
			(Elf64_Shdr){ .sh_name = kind * (uint32_t)sizeof(section_names[0]),
				      .sh_type = SHT_PROGBITS };
	return image;
}

static void replace_buffer(Elf_Data *data, struct byte_range range)
{
	if (data) {
		data->d_buf = range.bytes;
		data->d_size = range.size;
	}
}

/*
 * libelf lets its caller replace a section's buffer, so nothing is copied. That matters in a
 * package, where every unit has all the strings of the whole program.
 */
Dwarf *section_set_open(const struct section_set *sections, Elf *like)
{
	/* libdw comes to .debug_types only after a unit of .debug_info, so this one stands in. */
	static uint8_t empty_unit[] = { 8, 0, 0, 0, 4, 0, 0, 0, 0, 0, sizeof(uint64_t), 0 };
	struct section_set given = *sections;
	struct empty_image *image = empty_image_create(like);
	Elf *elf = elf_memory((char *)image, sizeof(*image));

	if (!given.each[DEBUG_INFO].size)
		given.each[DEBUG_INFO] = (struct byte_range){ empty_unit, sizeof(empty_unit) };
	for (size_t kind = 0; kind < DEBUG_SECTION_COUNT; kind++) {
		/* Older releases of libdw read the one, and newer ones the other. */
		replace_buffer(elf_getdata(elf_getscn(elf, 2 + kind), NULL), given.each[kind]);
		replace_buffer(elf_rawdata(elf_getscn(elf, 2 + kind), NULL), given.each[kind]);
	}

	Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;

	if (!dwarf) {
		elf_end(elf);
		g_free(image);
	}
	return dwarf;
}

void section_set_close(Dwarf *dwarf)
{
	if (!dwarf)
		return;

	Elf *elf = dwarf_getelf(dwarf);
	char *image = elf_rawfile(elf, NULL);

	dwarf_end(dwarf);
	elf_end(elf);
	g_free(image);
}
