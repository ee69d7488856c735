// SPDX-License-Identifier: GPL-2.0-or-later
/* The input is a DWARF expression. It becomes both a variable's location and, after a byte that
 * says where, its function's frame base. */
#include "lib/dwarf/dwarf_location.h"
#include "testsuite/fuzz/targets.h"

#include <elf.h>
#include <string.h>

enum {
	LONGEST = 1024
};

#define NAMES "\0.shstrtab\0.debug_abbrev\0.debug_info"

static const uint8_t abbreviations[] = {
	1,
	DW_TAG_compile_unit,
	1,
	0,
	0,
	2,
	DW_TAG_base_type,
	0,
	DW_AT_encoding,
	DW_FORM_data1,
	DW_AT_byte_size,
	DW_FORM_data1,
	0,
	0,
	3,
	DW_TAG_subprogram,
	0,
	DW_AT_frame_base,
	DW_FORM_exprloc,
	0,
	0,
	4,
	DW_TAG_variable,
	0,
	DW_AT_location,
	DW_FORM_exprloc,
	0,
	0,
	0,
};

static struct image {
	Elf64_Ehdr header;
	Elf64_Shdr sections[4];
	char names[sizeof(NAMES)];
	uint8_t abbreviations[sizeof(abbreviations)];
	uint8_t info[2 * LONGEST + 64];
} image;

static uint8_t *put_entry(uint8_t *at, uint8_t abbreviation, const uint8_t *expression, size_t size)
{
	*at++ = abbreviation;
	*at++ = (uint8_t)(0x80 | (size & 0x7f));
	*at++ = (uint8_t)(size >> 7);
	return mempcpy(at, expression, size);
}

static Elf64_Shdr section(uint32_t name, uint32_t type, size_t offset, size_t size)
{
	return (Elf64_Shdr){
		.sh_name = name, .sh_type = type, .sh_offset = offset, .sh_size = size
	};
}

static void write_image(const uint8_t *data, size_t size, size_t base_start)
{
	static const uint8_t start[] = { 4, 0, 0, 0, 0, 0, 8, 1, 2, DW_ATE_signed, 4 };
	uint8_t *at = mempcpy(image.info + sizeof(uint32_t), start, sizeof(start));

	at = put_entry(put_entry(at, 3, data + base_start, size - base_start), 4, data, size);
	*at++ = 0;

	const uint32_t length = (uint32_t)(at - image.info) - (uint32_t)sizeof(length);

	memcpy(image.info, &length, sizeof(length));
	memcpy(image.names, NAMES, sizeof(NAMES));
	memcpy(image.abbreviations, abbreviations, sizeof(abbreviations));
	image.header = (Elf64_Ehdr){ .e_ident = ELFMAG "\2\1\1",
				     .e_type = ET_EXEC,
				     .e_machine = EM_X86_64,
				     .e_version = 1,
				     .e_shoff = offsetof(struct image, sections),
				     .e_shentsize = sizeof(Elf64_Shdr),
				     .e_shnum = G_N_ELEMENTS(image.sections),
				     .e_shstrndx = 1 };
	image.sections[1] = section(1, SHT_STRTAB, offsetof(struct image, names), sizeof(NAMES));
	image.sections[2] = section(11, SHT_PROGBITS, offsetof(struct image, abbreviations),
				    sizeof(abbreviations));
	image.sections[3] =
		section(25, SHT_PROGBITS, offsetof(struct image, info), (size_t)(at - image.info));
}

static struct binary *any_binary(void)
{
	static struct binary *binary;

	if (!binary) {
		binary = binary_set_add(binary_set_create(arena_create()), BINARY_USER, "true",
					"/bin/true");
		g_assert_true(binary_open(binary, NULL));
	}
	return binary;
}

void fuzz_location(const uint8_t *data, size_t size)
{
	if (size < 2 || size > LONGEST)
		return;
	write_image(data + 1, size - 1, (data[0] >> 1) % size);

	struct binary binary = *any_binary();
	Elf *elf = elf_memory((char *)&image, sizeof(image));
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	struct c_variable variable = { 0 };
	Dwarf_Die unit, type, function, entry;

	g_assert_true(dwarf && dwarf_offdie(dwarf, 11, &unit) && !dwarf_child(&unit, &type) &&
		      !dwarf_siblingof(&type, &function) && !dwarf_siblingof(&function, &entry));
	binary.arena = arena_create();
	dwarf_locate(
		&(struct viewpoint){ &binary, binary_entry_point(&binary), &function, data[0] & 1 },
		&entry, &variable);
	g_assert_true(variable.problem || variable.pieces.count);
	dwarf_needs_prologue(binary.arch, &function, &entry);
	arena_destroy(binary.arena);
	dwarf_end(dwarf);
	elf_end(elf);
}
